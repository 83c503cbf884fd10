"""Promise 4: readers see the last run that passed its checks, whole, and hear of the others."""

import subprocess
import sys
from pathlib import Path

import dagster as dg
import pytest

from orchestration.core.errors import BlockedError, ConfigurationError, WardcastError
from orchestration.defs.definitions import site_definitions
from orchestration.steps.access import lock_site
from orchestration.warehouse import connect
from tests.e2e.job.recipes import next_day_built, published_ward
from tests.e2e.job.wards import (
    INPATIENTS,
    NORMAL,
    admission,
    day,
    observation,
    rounds,
)
from tests.sites import SiteUnderTest

OBSERVATION_COLUMNS = ["patient_id", "code", "value", "observed_at"]


@pytest.fixture
def site(sites):
    return sites.copy(published_ward)


def shown(site):
    board = site.rows("select * from ward_board order by admission_id")
    assert all(row.pop("age_hours") > 0 for row in board)
    return board, site.rows("select * from score_outcomes order by revision_id")


def failed_checks(site):
    rows = site.rows(
        "select check_name from quality_results"
        " where not passed and run_id = (select max(run_id) from runs)"
    )
    return {row["check_name"] for row in rows}


def test_an_empty_day_is_blocked_and_its_pending_work_is_not_lost(site):
    before = shown(site)
    site.write("observations_002.csv", [], OBSERVATION_COLUMNS)
    site.deliver(admissions=[admission("a1", discharged_at=day(1), outcome="alive")])
    outcome = site.cli("run", "--as-of", day(3))

    assert outcome.status == 1
    assert "observations was empty, with 29 patients in hospital" in outcome.err
    assert failed_checks(site) == {"tables_not_empty", "vital_signs_fresh"}
    assert shown(site) == before
    assert "Run 2 BLOCKED" in site.cli("status").out

    publishing_alone = site_definitions(site.folder).resolve_implicit_global_asset_job_def()
    for assets in ([dg.AssetKey(["reporting", "scores"])], [dg.AssetKey(["ledger", "scores"])]):
        result = publishing_alone.execute_in_process(asset_selection=assets, raise_on_error=False)
        assert not result.success
    assert shown(site) == before

    site.deliver(observations=rounds(3, 3, INPATIENTS[2:]))
    site.run(day(3))
    runs = site.rows("select status from runs order by run_id")
    assert [run["status"] for run in runs] == ["published", "blocked", "published"]
    withdrawn = "select distinct admission_id from score_history where status = 'withdrawn'"
    assert site.value(withdrawn) == "a1"


def test_missing_files_and_an_old_extract_block_the_run(site):
    (site.input / "admissions_001.csv").unlink()
    with pytest.raises(BlockedError, match=r"no file of admissions.*Vital signs are stale"):
        site.run_steps()
    assert failed_checks(site) == {"tables_delivered", "vital_signs_fresh"}


def test_an_emptied_admissions_file_and_bloods_without_vital_signs_block_the_run(site):
    site.write("admissions_001.csv", [], ["admission_id", "patient_id", "admitted_at"])
    site.deliver(observations=[observation("a1", "sodium", 140, day(3))])
    with pytest.raises(BlockedError):
        site.run_steps("latest")
    assert failed_checks(site) == {"tables_not_empty", "vital_signs_fresh"}


def test_a_busy_hospital_whose_admissions_stop_is_blocked(site):
    visits = [
        admission(f"v{hour}", admitted_at=day(2, -hour - 2), discharged_at=day(2, -hour))
        for hour in range(0, 14 * 24, 2)
    ]
    site.deliver(admissions=visits, observations=rounds(3, 4))
    with pytest.raises(BlockedError, match="nobody has come or gone for 48 hours"):
        site.run_steps(day(4))
    assert failed_checks(site) == {"admissions_fresh", "patients_moving"}


def test_a_small_hospitals_quiet_weekend_is_not_blocked(site):
    # Twelve movements a day, and then none for two nights and the day between.
    visits = [
        admission(f"v{hour}", admitted_at=day(2, -hour - 2), discharged_at=day(2, -hour))
        for hour in range(-14, 14 * 24, 4)
    ]
    site.deliver(admissions=visits, observations=rounds(3, 4))
    site.run_steps(day(4))
    row = site.row(
        "select * from quality_results where check_name = 'admissions_fresh' and run_id = 2"
    )
    assert (row["passed"], row["observed"]) == (True, 34)


def test_a_run_that_fails_after_writing_scores_shows_none_of_them(sites):
    site = sites.copy(next_day_built)
    before = shown(site)
    with connect(site.site) as warehouse:
        # The board is written last, after every score.
        warehouse.execute("alter table {ledger}.board_patients rename column bed to broken")
    with pytest.raises(WardcastError, match="The score step failed"):
        site.run_steps(first="check")
    with connect(site.site) as warehouse:
        assert warehouse.value("select count(*) from {ledger}.score_revisions where run_id = 2")
        warehouse.execute("alter table {ledger}.board_patients rename column broken to bed")
    assert shown(site) == before

    site.run(day(3))
    assert site.value("select status from runs where run_id = 2") == "failed"
    # The discharge withdraws one landmark. Nothing else has a second revision.
    assert site.rows(
        "select distinct run_id, revision from score_history where admission_id != 'a1' order by 1"
    ) == [{"run_id": 1, "revision": 1}, {"run_id": 3, "revision": 1}]


def test_a_failed_dbt_test_blocks_the_run(site):
    before = shown(site)
    with connect(site.site) as warehouse:
        # Two rows for one code would count each of its observations twice.
        for _ in range(2):
            warehouse.insert("{raw}.site_codes", code="heart_rate", concept="heart_rate")
    with pytest.raises(BlockedError, match="rows fail the dbt test"):
        site.run(day(2, 1))
    assert site.value("select distinct tool from quality_results where not passed") == "dbt"
    assert shown(site) == before


def test_a_tool_that_holds_the_published_file_does_not_stop_a_run(duckdb_sites):
    site = duckdb_sites.copy(next_day_built)
    script = (
        "import duckdb, sys; tool = duckdb.connect(sys.argv[1])\n"
        "while True: print(tool.sql('select max(as_of), count(*) from reporting.ward_board')"
        ".fetchall()[0][0], flush=True); sys.stdin.readline() or sys.exit()"
    )
    command = [sys.executable, "-c", script, site.folder / "published" / "wardcast.duckdb"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as tool:
        assert tool.stdout.readline().strip() == str(day(2))
        site.run_steps(first="check")
        assert tool.communicate("\n")[0].strip() == str(day(2))
    assert subprocess.check_output(command, input="", text=True).strip() == str(day(3))


@pytest.mark.parametrize(
    ("as_of", "cause"),
    [(day(1), "cannot go back"), ("2999-01-01", "in the future"), ("1/2/25", "cannot be read")],
)
def test_a_wrong_as_of_time_is_refused_before_anything_is_loaded(sites, as_of, cause):
    published = sites.shared(published_ward)
    with pytest.raises(ConfigurationError, match=cause):
        published.run(as_of)
    assert published.value("select count(*) from runs") == 1


def test_a_run_that_fails_at_its_start_is_shown_as_failed(site):
    site.site.codes_file.write_text("code,concept\nHR,hart_rate\n")
    with pytest.raises(ConfigurationError, match="hart_rate"):
        site.run(day(2))
    assert site.value("select state from data_status") == "failed"
    assert "The last run failed." in (site.folder / "reports/morning.html").read_text()


def test_a_killed_run_is_reported_and_the_next_one_recovers(site):
    site.deliver(observations=rounds(3, 3))
    command = [Path(sys.executable).with_name("wardcast"), "--site", site.folder, "run"]
    with subprocess.Popen([*command, "--as-of", str(day(3))], stderr=subprocess.PIPE) as job:
        next(line for line in job.stderr if b"Building the marts: step" in line)
        assert "A run is in progress" in site.cli("status").out
        job.kill()
    assert "INTERRUPTED" in site.cli("status").out
    site.run(day(3))
    runs = site.rows("select status from runs order by run_id")
    assert [run["status"] for run in runs] == ["published", "failed", "published"]
    assert "INTERRUPTED" not in site.cli("status").out


def test_readers_follow_a_warehouse_that_was_made_again(duckdb_sites):
    site = duckdb_sites.copy(published_ward)
    site.site.duckdb_file.unlink()
    site.deliver(observations=rounds(3, 3))
    site.run(day(3))
    assert site.value("select distinct as_of from ward_board") == day(3)
    assert site.value("select max(prediction_time) from marts.landmark_features") == day(3)


def test_a_transient_fault_is_retried(site, monkeypatch):
    """Another writer holds the site until the job has asked for its first retry."""
    lock = lock_site(site.site)

    def refuse_once(site, is_shared):
        try:
            return lock_site(site)
        finally:
            lock.close()

    monkeypatch.setattr("orchestration.defs.resource.lock_site", refuse_once)
    job = site_definitions(site.folder).resolve_job_def("daily")
    result = job.execute_in_process(asset_selection=[dg.AssetKey(["raw", "files"])])
    assert result.success and result.retry_attempts_for_node("load") == 1


def test_a_feed_that_the_site_has_never_had_withholds_until_it_comes(new_warehouse, tmp_path):
    site = SiteUnderTest.create(tmp_path, new_warehouse(), warehouse={"schema_prefix": "trust_"})
    without_oxygen = {code: value for code, value in NORMAL.items() if code != "oxygen_device"}
    gone = {"admitted_at": day(-60), "discharged_at": day(-58), "outcome": "alive"}
    site.deliver(
        admissions=[
            admission("now"),
            admission("lately", discharged_at=day(1), outcome="alive"),
            admission("long ago", **gone),
        ],
        observations=rounds(0, 2, ["now", "lately"], without_oxygen)
        + rounds(-60, -59, ["long ago"], without_oxygen),
    )

    def statuses():
        # A site has no release of dynamic_stay until it fits one.
        rows = site.rows(
            "select distinct admission_id, status from scores"
            " where kind = 'landmark' and model != 'dynamic_stay'"
        )
        return {(row["admission_id"], row["status"]) for row in rows}

    site.run_steps(day(2))
    assert statuses() == {(name, "withheld") for name in ("now", "lately", "long ago")}
    assert site.value("select news2_reason from trust_reporting.ward_board").endswith("oxygen feed")
    assert failed_checks(site) == {"bedside_feeds_present"}

    site.deliver(observations=rounds(3, 3, ["now"]))
    site.run_steps(day(3))
    assert statuses() == {("long ago", "withheld")} | {
        (name, status) for name in ("now", "lately") for status in ("scored", "rank_only")
    }
