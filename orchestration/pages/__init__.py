"""The morning report, the data dictionary and the dashboards."""
