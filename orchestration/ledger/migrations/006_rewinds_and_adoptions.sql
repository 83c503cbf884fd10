-- Each time that the as-of time of the publication `after_run` was taken back.
create table {ledger}.rewinds (
    rewind_id integer primary key,
    after_run integer not null,
    from_as_of timestamp not null,
    to_as_of timestamp not null,
    made_at timestamp not null,
    made_by text not null,
    reason text not null
);

-- One row: the site folder that may write to a server's warehouse, and since when.
create table {ledger}.home (
    database_name text not null,
    host text not null,
    path text not null,
    inode text not null,
    adopted_at timestamp not null,
    adopted_by text not null
);
