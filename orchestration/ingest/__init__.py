"""Loading: input files to append-only raw tables."""
