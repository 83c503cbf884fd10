"""Measuring the live scores' performance in each run, and recording its alarms."""
