"""Forgetting a patient: the one exception to append-only history."""
