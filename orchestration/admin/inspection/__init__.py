"""Profiling an input before any run."""
