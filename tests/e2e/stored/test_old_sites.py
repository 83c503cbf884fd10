"""Sites that released versions stored open with their whole history, and go on running.

old_sites/story.py says what happened at them, and old_sites/remake.py what each archive holds.
"""

import json
import shutil
from collections import Counter
from datetime import datetime

import psycopg
import pytest

from orchestration.ledger.format import MIGRATIONS
from tests.e2e.stored.loads import forget
from tests.e2e.stored.old_sites.remake import archive_path
from tests.e2e.stored.searching import stored, traces
from tests.sites import SiteUnderTest
from tests.unit.scoring.invented_releases import dynamic_48h

# Each released commit, with the format of its warehouse.
FORMATS = {"f6677be": 4, "4091ce4": 5}
NEXT_DAY = "2025-03-20T07:00:00+00:00"
# These are meant to change: with the clock, and with an upgrade.
VARYING = {"age_hours", "warehouse_format.version"}

pytestmark = pytest.mark.parametrize("commit", FORMATS)


def apply_announced_change(columns, rows):
    """As CHANGELOG.md says, this count is null in place of 0 where most of a ward is not known."""
    for row in rows:
        ward = dict(zip(columns, row, strict=True))
        if ward["news2_5_or_more"] == 0 and 2 * ward["without_news2"] > ward["occupied"]:
            row[columns.index("news2_5_or_more")] = None


@pytest.fixture
def site(sites, commit, request):
    """The site as the old version left it. On PostgreSQL, an analyst has built on it."""
    site = SiteUnderTest(sites.folder())
    shutil.unpack_archive(archive_path(commit, sites.engine), site.folder.parent)
    site.recorded = json.loads((site.folder.parent / "reporting.json").read_text())
    apply_announced_change(**site.recorded["ward_summary"])
    if sites.engine == "postgres":
        url = request.getfixturevalue("postgres").restore(site.folder.parent / "dump.sql")
        site.edit_settings(site.site.settings.warehouse.url, url)
        with psycopg.connect(url) as analyst:
            for view in site.recorded:
                analyst.execute(f"create view public.my_{view} as select * from reporting.{view}")
    assert stored(site, "select version from ledger.format") == [(FORMATS[commit],)]
    return site


def comparable(value):
    """Floats may differ in their last digits, with the order of a sum."""
    return float(f"{value:.10g}") if isinstance(value, float) else value


def counted(rows):
    return Counter(tuple(map(comparable, row)) for row in json.loads(json.dumps(rows, default=str)))


def changes(site, view, name=None, ignored=()):
    """Return the recorded rows that the view no longer shows, and those that it has gained."""
    recorded = site.recorded[view]
    columns = {
        column: place
        for place, column in enumerate(recorded["columns"])
        if not {column, f"{view}.{column}"} & {*VARYING, *ignored}
    }
    if not columns:
        return Counter(), Counter()
    before = counted([[row[place] for place in columns.values()] for row in recorded["rows"]])
    names = ", ".join(f'"{column}"' for column in columns)
    shown = site.rows(f"select {names} from {name or f'reporting.{view}'}")
    after = counted([list(row.values()) for row in shown])
    return before - after, after - before


def changed_columns(site, view, name):
    """Name the columns whose values differ, which is easier to act on than the rows."""
    columns = site.recorded[view]["columns"]
    return [
        column
        for column in columns
        if any(changes(site, view, name, ignored=set(columns) - {column}))
    ]


def assert_shows_what_was_recorded(site, prefix="reporting."):
    changed = {
        view: changed_columns(site, view, prefix + view)
        for view in site.recorded
        if any(changes(site, view, prefix + view))
    }
    assert changed == {}


def test_every_view_shows_the_same_columns_and_rows_after_the_upgrade(site, commit):
    # The record is worth comparing with.
    runs = site.rows("select status from runs order by run_id")
    assert [run["status"] for run in runs] == ["published", "blocked", *["published"] * 3]
    filled = {view for view, recorded in site.recorded.items() if recorded["rows"]}
    assert filled >= {"quality_acceptances", "assessments", "bed_forecast", "score_inputs"}
    assert ("erasures" in filled) == (commit == "4091ce4")
    assert site.value("select count(risk) from score_history where revision > 1") > 0

    site.promote()
    assert stored(site, "select version from ledger.format") == [(len(MIGRATIONS),)]
    assert_shows_what_was_recorded(site)
    if not site.site.is_embedded:
        assert_shows_what_was_recorded(site, "public.my_")


def test_commands_work_before_the_first_run(site):
    assert "2025-03-19" in site.cli("status").out
    admission = site.value("select admission_id from ward_board order by sort_order limit 1")
    for command in (f"explain {admission}", "releases list", "report"):
        outcome = site.cli(*command.split())
        assert outcome.status == 0, outcome.err
    assert "A test file" in site.cli("loads", "list").out
    assert "New monitors" in site.cli("quality", "list").out

    exported = list(site.folder.parent.glob("*-*.json"))
    assert len(exported) == 5
    for file in exported:
        assert site.cli("releases", "import", file).out.split()[-1] == file.stem

    shown = "select count(news2_points) from ward_board"
    before = site.value(shown)
    assert site.cli("suspend", "news2", "--reason", "Before the first run").status == 0
    assert site.value(shown) == 0
    assert site.cli("resume").status == 0
    assert site.value(shown) == before > 0


def test_the_site_goes_on_running(site):
    settings = (site.folder / "wardcast.toml").read_text()
    delivered = list((site.folder.parent / "next_day").iterdir())
    for file in delivered:
        shutil.copy(file, site.input)
    site.run(NEXT_DAY)

    run = site.row("select * from runs where is_shown")
    assert (run["run_id"], run["as_of"]) == (6, datetime(2025, 3, 20, 7))
    # The files that the old version loaded are not read again.
    assert run["rows_read"] == sum(len(file.read_text().splitlines()) - 1 for file in delivered)
    for view in ("score_history", "score_inputs", "ward_board_history", "quality_results"):
        lost, gained = changes(site, view, ignored={"is_latest", "is_shown"})
        assert (sum(lost.values()), bool(gained)) == (0, True), view
    # The promotions, the rollback and the acceptance all still hold.
    scored = site.rows("select distinct model, release_id from score_history where run_id = 6")
    in_use = site.rows("select model, release_id from releases where is_active")
    assert len(in_use) == 4 and all(row in in_use for row in scored if row["release_id"])
    assert {"model": "dynamic_48h", "release_id": dynamic_48h().release_id} in scored
    assert site.value("select count(*) - count(dynamic_48h_risk) from ward_board") == 0

    patient = site.value("select patient_id from ward_board order by sort_order limit 1")
    forget(site, patient)
    assert traces(site, patient) == set()
    assert (site.folder / "wardcast.toml").read_text() == settings
