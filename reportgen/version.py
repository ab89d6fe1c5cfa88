"""The release number, which the build backend reads too."""

VERSION = "1.6.0"
