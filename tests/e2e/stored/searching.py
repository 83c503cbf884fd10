"""Looking for planted text in every table and every byte, with none of wardcast's own lists."""

from pathlib import Path

import duckdb
import psycopg

from orchestration.warehouse import connect

TABLES = """select table_schema, table_name from information_schema.tables
    where table_type = 'BASE TABLE'
        and table_schema in ('raw', 'staging', 'marts', 'ledger', 'reporting')"""


def _search(table, mark):
    """A number does not count inside a longer one, as a million hashes hold most of 8 digits."""
    text = "cast(whole as text)"
    alone = f"and {text} ~ '.*[^0-9]{mark}[^0-9].*'" if mark.isdigit() else ""
    return f"select 1 from {table} as whole where {text} like '%{mark}%' {alone} limit 1"


def in_tables(site, mark):
    with connect(site.site) as warehouse:
        names = [
            f'{schema}."{name}"' for schema, name in map(dict.values, warehouse.execute(TABLES))
        ]
        if not site.site.is_embedded:
            names.append("pg_stats")
        found = [name for name in names if warehouse.execute(_search(name, mark))]
        return {name.replace('"', "") for name in found}


def in_files(site, mark):
    """Under the site's folder, but for its input, and in the server's files for its database."""
    paths = [path for path in site.folder.rglob("*") if site.input not in path.parents]
    if url := site.site.settings.warehouse.url:
        with psycopg.connect(url, autocommit=True) as server:
            server.execute("checkpoint")
            (folder,) = server.execute(
                "select current_setting('data_directory') || '/base/' || oid from pg_database"
                " where datname = current_database()"
            ).fetchone()
        paths += Path(folder).iterdir()
    found = {path for path in paths if path.is_file() and mark.encode() in path.read_bytes()}
    with duckdb.connect() as reader:
        query = _search("read_parquet($1)", mark)
        for path in (path for path in paths if path.suffix == ".parquet"):
            if reader.execute(query, [str(path)]).fetchall():
                found.add(path)
    return found


def traces(site, mark):
    return in_tables(site, mark) | in_files(site, mark)


def stored(site, query):
    with connect(site.site) as warehouse:
        return [tuple(row.values()) for row in warehouse.execute(query)]
