"""Measures of predictive performance on NumPy arrays, the same for every model.

`outcome` is 1 for a death and otherwise 0. `clusters` gives each row's patient, and makes the
intervals allow for correlated rows. Intervals are 95%. Curves lie on fixed grids and hold no
patient-level data. A measure that the rows cannot support raises `UndefinedMeasureError`; a
single figure within a result that has no value, such as a ratio of zeros, is NaN.
"""
