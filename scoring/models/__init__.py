"""Each model's candidate terms, in clinical words. Nothing here imports NumPy or pandas."""
