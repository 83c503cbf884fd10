"""The DuckDB adapter. Its warehouse is a file inside the site."""
