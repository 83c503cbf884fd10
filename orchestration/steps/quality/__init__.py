"""Data quality: checks of the whole run, of each feed, and of the feature rows."""
