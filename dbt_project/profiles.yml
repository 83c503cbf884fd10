# For linting and for running dbt by hand. The job writes a profile for each site.
wardcast:
  target: scratch
  outputs:
    scratch:
      type: duckdb
      path: ":memory:"
