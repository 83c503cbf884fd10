"""The bed forecast: who will leave, arrive and move in the next 24 and 48 hours."""
