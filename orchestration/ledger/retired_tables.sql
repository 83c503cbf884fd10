-- Tables whose rows a migration has moved. They are dropped after the upgrade commits, because on
-- PostgreSQL the old views hold them until then, and on Trino a rollback cannot bring one back.
drop table if exists {ledger}.board_rows;
drop table if exists {ledger}.restated_board_rows;
