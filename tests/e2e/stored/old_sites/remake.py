"""Remake the stored sites from git's history: python -m tests.e2e.stored.old_sites.remake

Name commits or engines as arguments to remake only those. Each archive holds:

    site/            the site's folder, without its `state`
    dump.sql         its warehouse, if that was PostgreSQL
    reporting.json   every view, column and row that the old version's `reporting` showed
    next_day/        the extract that the site would have been sent next
"""

import os
import re
import socket
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.postgres_server import ROOT, PostgresServer

HERE = Path(__file__).parent
COMMITS = ("f6677be", "4091ce4")
ENGINES = ("duckdb", "postgres")
# A site records its own path, so it is made in a mount namespace where that says nothing.
_MOUNTED = 'mount --bind "$0" /srv && exec "$@"'


def archive_path(commit, engine):
    return HERE / f"{commit}-{engine}.tar.xz"


def remake(commit, engine, code, scratch, server):
    made = Path(tempfile.mkdtemp(dir=scratch))
    url = server.new_database() if engine == "postgres" else None
    story = [sys.executable, HERE / "story.py", "/srv", *[url] * bool(url)]
    subprocess.run(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNTED, made, *story],
        cwd=code,
        env=os.environ
        | {"PYTHONPATH": str(code), "LOGNAME": "wardcast", "WARDCAST_CACHE": str(code / "cache")},
        check=True,
    )
    if url:
        # Older versions of psql do not know \restrict.
        dump = re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", server.dump(url.rpartition("/")[2]))
        (made / "dump.sql").write_bytes(dump)
    files = [path for path in sorted(made.rglob("*")) if made / "site/state" not in path.parents]
    with tarfile.open(archive_path(commit, engine), "w:xz", preset=9) as archive:
        for path in filter(Path.is_file, files):
            _refuse_local_names(path, scratch)
            archive.add(path, path.relative_to(made), filter=_without_owner)


def _refuse_local_names(path, scratch):
    content = path.read_bytes()
    for folder in (scratch, ROOT, Path(sys.prefix).resolve(), Path.home()):
        assert f"{folder}/".encode() not in content, f"{path} names {folder}"
    # A very short name would turn up by chance in compressed bytes.
    host = socket.gethostname()
    assert len(host) < 6 or host.encode() not in content, f"{path} names this host"


def _without_owner(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def main(names):
    server = PostgresServer()
    try:
        for commit in [name for name in names if name not in ENGINES] or COMMITS:
            with tempfile.TemporaryDirectory() as scratch:
                code = Path(tempfile.mkdtemp(dir=scratch))
                tree = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
                subprocess.run(["tar", "-x", "-C", code], input=tree, check=True)
                for engine in [name for name in names if name in ENGINES] or ENGINES:
                    remake(commit, engine, code, scratch, server)
    finally:
        server.remove()


if __name__ == "__main__":
    main(sys.argv[1:])
