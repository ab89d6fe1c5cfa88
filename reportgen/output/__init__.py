"""Finished files to disk. Only what reportgen wrote is replaced or removed, and never an input."""
