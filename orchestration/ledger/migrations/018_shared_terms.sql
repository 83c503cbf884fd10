-- A revision with a base has rows in score_terms only for its own terms, which bars separate here.
-- Its other terms are the base's.
alter table {ledger}.score_revisions add column terms_base_id bigint;
alter table {ledger}.score_revisions add column own_terms text;
