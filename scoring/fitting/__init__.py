"""From a site's history to a release and its evidence. `scoring.fitting.study` is the way in."""
