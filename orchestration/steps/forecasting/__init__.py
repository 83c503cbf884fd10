"""Reading the bed forecast's inputs from the warehouse, and writing its results."""
