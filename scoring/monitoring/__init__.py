"""Live scores against what happened."""
