"""Fits, recalibrations and validations of a site: read the marts, let go, compute, record."""
