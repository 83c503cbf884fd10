#!/bin/sh
# Gets the programs that the tests use, if they are missing: from Debian where that is allowed,
# and otherwise from conda-forge and Playwright. With the argument `trino`, it gets Trino too.
set -eu

has_postgres() {
    for initdb in /usr/lib/postgresql/*/bin/initdb .postgres/bin/initdb "$(command -v initdb || true)"; do
        [ -x "$initdb" ] && return 0
    done
    return 1
}

has_firefox() {
    command -v firefox-esr >/dev/null || PATH="$PATH:.firefox/bin" command -v firefox >/dev/null
}

# py-rattler is conda's installer as a Python package, so this needs neither root nor conda.
from_conda_forge() {
    .venv/bin/uv pip install --quiet --python .venv/bin/python py-rattler
    .venv/bin/python - "$@" <<'PYTHON'
import asyncio
import sys
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def main(name, folder):
    packages = await solve(["conda-forge"], [name], virtual_packages=VirtualPackage.detect())
    await install(packages, Path(folder).resolve(), show_progress=False)


asyncio.run(main(*sys.argv[1:]))
PYTHON
}

if [ "${1:-}" = trino ] && [ ! -d "${WARDCAST_TRINO:-.trino}/opt/trino-server" ]; then
    from_conda_forge trino-server=434 .trino
fi

# Debian 12 has only Compose's first version.
if [ ! -x .venv/compose/bin/docker-compose ] && ! docker compose version >/dev/null 2>&1; then
    from_conda_forge docker-compose .venv/compose
fi

missing=""
has_postgres || missing="postgresql"
for program in chromium faketime strace; do
    command -v $program >/dev/null || missing="$missing $program"
done
has_firefox || missing="$missing firefox-esr"
command -v setfacl >/dev/null || missing="$missing acl"
command -v systemd-analyze >/dev/null || missing="$missing systemd"
Rscript -e 'library(lme4)' >/dev/null 2>&1 || missing="$missing r-cran-lme4"
PATH="$PATH:/usr/sbin" command -v pgbouncer >/dev/null || missing="$missing pgbouncer"
[ -n "$missing" ] || exit 0

as_root=""
[ "$(id -u)" = 0 ] || as_root="sudo -n"
if command -v apt-get >/dev/null && $as_root true 2>/dev/null; then
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
        --no-install-recommends $missing
    exit 0
fi

command -v chromium >/dev/null || .venv/bin/playwright install chromium
has_firefox || from_conda_forge firefox .firefox
has_postgres || from_conda_forge postgresql .postgres
