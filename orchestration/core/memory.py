"""Settings of the garbage collector, for the processes that run the job."""

# dbt and Dagster keep millions of objects, which the collector would walk again and again.
GC_THRESHOLDS = (200_000, 20, 100)
