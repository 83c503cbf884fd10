"""Dagster's assets, checks, jobs, schedules and sensors, and serving them."""
