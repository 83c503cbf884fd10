"""Pages made from the reporting views: the morning report and the data dictionary."""
