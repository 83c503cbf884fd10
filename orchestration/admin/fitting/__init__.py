"""Fits, recalibrations and validations of a site: read the marts, compute and record."""
