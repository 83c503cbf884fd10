"""The ward board's rules. Each takes and returns frames with one row per inpatient."""
