#!/bin/sh
# Gets PostgreSQL and Chromium for the tests, if they are missing: from Debian where that is
# allowed, and otherwise from conda-forge and Playwright.
set -eu

has_postgres() {
    for initdb in /usr/lib/postgresql/*/bin/initdb .postgres/bin/initdb "$(command -v initdb || true)"; do
        [ -x "$initdb" ] && return 0
    done
    return 1
}

missing=""
has_postgres || missing="postgresql"
command -v chromium >/dev/null || missing="$missing chromium"
[ -n "$missing" ] || exit 0

as_root=""
[ "$(id -u)" = 0 ] || as_root="sudo -n"
if command -v apt-get >/dev/null && $as_root true 2>/dev/null; then
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $missing
    exit 0
fi

command -v chromium >/dev/null || .venv/bin/playwright install chromium
has_postgres && exit 0

# py-rattler is conda's installer as a Python package, so this needs neither root nor conda.
.venv/bin/uv pip install --quiet --python .venv/bin/python py-rattler
.venv/bin/python - <<'PYTHON'
import asyncio
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def main():
    packages = await solve(["conda-forge"], ["postgresql"], virtual_packages=VirtualPackage.detect())
    await install(packages, Path(".postgres").resolve(), show_progress=False)


asyncio.run(main())
PYTHON
