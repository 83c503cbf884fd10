"""Estimators on NumPy arrays. They know nothing of patients' records, terms or releases."""
