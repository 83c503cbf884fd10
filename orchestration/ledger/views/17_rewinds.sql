select * from {ledger}.rewinds
