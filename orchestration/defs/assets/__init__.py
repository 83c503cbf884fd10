"""A run's steps as Dagster assets and checks, with lineage from the raw tables to reporting."""
