"""Work outside a run: new sites, inspection, fits, alerts, backups, erasure and retention."""
