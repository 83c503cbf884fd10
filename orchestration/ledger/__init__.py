"""The ledger: append-only tables of runs, releases and scores, and the views that publish them."""
