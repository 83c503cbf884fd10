"""Findings as one self-contained HTML page, which holds no patient-level data."""
