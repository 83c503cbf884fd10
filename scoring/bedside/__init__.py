"""An inpatient's present state, from whatever was charted, however incomplete."""
