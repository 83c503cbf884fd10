"""The daily job: one run's steps, and the Dagster definitions that execute them."""
