"""Readies a site for compose.yaml: its folder, databases, roles and dashboards.

It runs before every start, and changes only what is missing or out of date.
Usage: prepare.py SITE INPUT DASHBOARDS_FILE [the first time, options for `wardcast init`]
"""

import os
import subprocess
import sys
from pathlib import Path

import psycopg
from psycopg import sql

JOB, DASHBOARDS = "wardcast", "wardcast_dashboards"
# Each of these owns a database of its name.
TOOLS = ("dagster", "superset")
PASSWORD_VARIABLES = {
    JOB: "WARDCAST_WAREHOUSE_PASSWORD",
    DASHBOARDS: "WARDCAST_DASHBOARDS_PASSWORD",
    "dagster": "WARDCAST_DAGSTER_PASSWORD",
    "superset": "SUPERSET_METADATA_PASSWORD",
}


def url(role: str) -> str:
    return f"postgresql://{role}@{os.environ['POSTGRES_ADDRESS']}/wardcast"


def wardcast(*arguments: str) -> str:
    ended = subprocess.run(
        ["wardcast", *arguments], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    )
    if ended.returncode:
        sys.exit(ended.returncode)
    return ended.stdout


def prepare_databases(roles_sql: str) -> None:
    password = os.environ["POSTGRES_PASSWORD"]
    with psycopg.connect(url("postgres"), password=password, autocommit=True) as server:
        server.execute(roles_sql.encode())
        for tool in TOOLS:
            if not server.execute("select 1 from pg_roles where rolname = %s", [tool]).rowcount:
                server.execute(f"create role {tool} login")
            if not server.execute("select 1 from pg_database where datname = %s", [tool]).rowcount:
                server.execute(f"create database {tool} owner {tool}")
        server.execute(f"revoke all on database wardcast, {', '.join(TOOLS)} from public")
        for role, variable in PASSWORD_VARIABLES.items():
            # Hashed here, so that the server cannot log the password.
            hashed = server.pgconn.encrypt_password(os.environ[variable].encode(), role.encode())
            server.execute(f"alter role {role} password {sql.quote(hashed.decode())}")


def main(site: str, input_folder: str, dashboards_file: str, *options: str) -> None:
    if options or not Path(site, "wardcast.toml").exists():
        wardcast("init", site, "--input", input_folder, "--warehouse", url(JOB), *options)
    prepare_databases(wardcast("--site", site, "roles", "--dashboards", DASHBOARDS))
    export = ("--export", dashboards_file, "--database-url", url(DASHBOARDS))
    wardcast("--site", site, "dashboards", *export)
    print("The site, its databases and its dashboards are ready.")


if __name__ == "__main__":
    main(*sys.argv[1:])
