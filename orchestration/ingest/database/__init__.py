"""Input that is read from a database rather than from files."""
