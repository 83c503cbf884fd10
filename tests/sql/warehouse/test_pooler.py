"""The warehouse, and an input's database, behind a real PgBouncer."""

import os
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager

import psycopg
import pytest

from orchestration.core.errors import ConfigurationError, TransientError
from orchestration.ingest.database.connection import reading_connection
from orchestration.warehouse import connect
from tests.e2e.job.wards import day, open_ward
from tests.postgres_server import free_port
from tests.sites import SiteUnderTest
from tests.sql.ingest.test_database import Source
from tests.unit.ingest.folders import new_site

PGBOUNCER = shutil.which("pgbouncer", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
pytestmark = pytest.mark.skipif(not PGBOUNCER, reason="PgBouncer is not installed")


@contextmanager
def pooled(postgres, mode, round_robin=0, more_settings=""):
    """Yields the URL of a new database, through the pooler."""
    port, database = free_port(), postgres.new_database().rpartition("/")[2]
    settings = postgres.folder / f"pgbouncer_{port}.ini"
    settings.write_text(
        f"[databases]\n{database} = host=127.0.0.1 port={postgres.port} user=wardcast\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = any\npool_mode = {mode}\nserver_round_robin = {round_robin}\n" + more_settings
    )
    settings.chmod(0o644)
    url = f"postgresql://wardcast@127.0.0.1:{port}/{database}"
    with subprocess.Popen([PGBOUNCER, "--quiet", settings], user=postgres.user) as pooler:
        try:
            while not answers(url):
                assert pooler.poll() is None
                time.sleep(0.05)
            yield url
        finally:
            pooler.kill()


def answers(url):
    try:
        psycopg.connect(url).close()
    except psycopg.OperationalError:
        return False
    return True


def fill_pool(url, processes):
    with ExitStack() as clients:
        for _ in range(processes):
            clients.enter_context(psycopg.connect(url)).execute("select 1")


@pytest.mark.parametrize(
    ("mode", "round_robin", "processes"),
    [("statement", 0, 0), ("transaction", 0, 3), ("transaction", 1, 2), ("transaction", 1, 3)],
)
def test_a_pool_that_shares_sessions_is_refused(postgres, tmp_path, mode, round_robin, processes):
    with pooled(postgres, mode, round_robin) as url:
        fill_pool(url, processes)
        with pytest.raises(ConfigurationError, match="pool in session mode"):
            connect(new_site(tmp_path, {"url": url}))


def test_a_pool_in_session_mode_has_one_writer(postgres, tmp_path):
    with pooled(postgres, "session") as url:
        site = new_site(tmp_path, {"url": url})
        with connect(site), pytest.raises(TransientError, match="writing to this warehouse"):
            connect(site)
        connect(site).close()


@pytest.mark.slow
def test_the_job_runs_through_a_pool_in_session_mode(postgres, tmp_path):
    with pooled(postgres, "session") as url:
        site = SiteUnderTest.create(tmp_path, url)
        open_ward(site, 1)
        site.run(day(1))
        assert site.value("select count(news2_points) from ward_board") == 30


def test_an_input_is_read_in_transaction_mode_and_leaves_no_state(postgres, duckdb_sites):
    with (
        pooled(postgres, "transaction") as url,
        psycopg.connect(url, autocommit=True, prepare_threshold=None) as connection,
    ):
        source = Source(duckdb_sites, url, connection)
        for number in (1, 2):
            source.insert(number, 5, day=number)
            source.load(change_columns={"observations": "changed_at"})
        assert source.values() == [("1", "5"), ("2", "5")]
        assert connection.execute("select * from pg_prepared_statements").fetchall() == []


def test_an_input_with_an_untrusted_certificate_is_told_how_to_trust_it(postgres, tmp_path):
    for name in ("server", "other"):
        stem = postgres.folder / name
        request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}"]
        files = ["-keyout", f"{stem}.key", "-out", f"{stem}.crt"]
        subprocess.run(
            ["openssl", *request, *files], check=True, capture_output=True, user=postgres.user
        )
    tls = (
        f"client_tls_sslmode = require\nclient_tls_key_file = {postgres.folder}/server.key\n"
        f"client_tls_cert_file = {postgres.folder}/server.crt\n"
    )
    with pooled(postgres, "session", more_settings=tls) as url:
        trusting = f"{url}?sslmode=verify-ca&sslrootcert={postgres.folder}"
        with reading_connection(new_site(tmp_path, path=f"{trusting}/server.crt")):
            pass
        with (
            pytest.raises(ConfigurationError, match="Install the certificate of its authority"),
            reading_connection(new_site(tmp_path, path=f"{trusting}/other.crt")),
        ):
            pass
