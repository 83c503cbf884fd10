"""The tables that each source delivers."""
