"""Monitoring's place in a run."""
