"""The steps of a run: load, build, check, score, analyse and publish."""
