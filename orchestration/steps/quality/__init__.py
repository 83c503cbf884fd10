"""Data-quality checks: dbt profiles the rows in SQL, and Great Expectations judges the profiles."""
