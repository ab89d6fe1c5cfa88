"""The release number, which the build backend reads too."""

VERSION = "1.7.0"
