select * from {ledger}.promotions
