"""From the marts to the ledger: scores, their revisions, outcomes and the ward board."""
