"""The bed forecast's place in a run."""
