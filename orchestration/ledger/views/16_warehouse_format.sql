select version from {ledger}.format
