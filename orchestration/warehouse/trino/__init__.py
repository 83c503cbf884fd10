"""The Trino warehouse, over Iceberg tables. It needs the `trino` extra."""
