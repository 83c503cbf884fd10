"""A site's dbt project, and running dbt on it."""
