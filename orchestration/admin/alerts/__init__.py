"""Whether a site needs attention, and telling someone when it does."""
