"""One module for each model, which `scoring.registry` finds. None imports NumPy or pandas."""
