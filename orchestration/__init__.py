"""Everything with a side effect: files, the warehouse, Dagster and the command line."""
