"""Finding faults in the feeds of a hospital, and the admissions that they affect."""
