import psycopg

from orchestration.core.errors import UNPURGED
from orchestration.ledger.runs import Request
from orchestration.steps import load
from orchestration.warehouse.postgres import purge
from tests.e2e.stored.loads import bed, result, stay
from tests.e2e.stored.searching import stored


def test_a_run_tries_a_blocked_purge_once_and_again_only_for_new_rows(postgres_sites, monkeypatch):
    monkeypatch.setattr(purge, "WAIT_SECONDS", 0.1)
    site = postgres_sites.new()

    def attempts(**tables):
        site.deliver(**tables)
        said = []
        load.load(site.site, load.start(site.site, Request(None, False)), said.append)
        return said.count(f"Warning: {UNPURGED}")

    attempts(
        admissions=[stay("s", "gone")], observations=[result("gone", 1)], ward_stays=[bed("t")]
    )
    with psycopg.connect(site.site.settings.warehouse.url, autocommit=True) as analyst:
        analyst.execute("begin isolation level repeatable read; select 1")
        assert site.cli("forget", "gone").status == 1
        assert attempts() == 1
        # Only now does the stored ward stay turn out to be theirs.
        assert attempts(admissions=[stay("t", "gone")]) == 2
    assert attempts() == 0
    assert stored(site, "select is_purged from ledger.erasures") == [(True,), (True,)]
