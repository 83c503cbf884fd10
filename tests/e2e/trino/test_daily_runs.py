"""The six promises on Trino, over four daily runs that DuckDB makes too.

A run takes minutes here, so one story serves many tests. A worker is killed before the third run,
and the fourth is scored by two processes.
"""

import re
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count, pairwise

import pyarrow.parquet as pq
import pytest

from orchestration.core.errors import BlockedError, TransientError
from orchestration.pages.dashboards.definitions import read_dashboards
from tests.e2e.dashboards.serving import serving
from tests.e2e.dashboards.viewer import signed_in
from tests.e2e.job import test_incremental as incremental
from tests.e2e.job import test_no_look_ahead as no_look_ahead
from tests.e2e.job.comparing import assert_same, contents
from tests.e2e.job.stories import load_sequence
from tests.sites import SiteUnderTest
from tests.unit.scoring import invented_releases

pytestmark = pytest.mark.slow
SEED = 1
SEQUENCE = load_sequence(SEED)


@dataclass
class Story:
    site: SiteUnderTest
    days: list = field(default_factory=list)
    histories: list = field(default_factory=list)
    after_the_kill: list | None = None
    error: Exception | None = None


def history(site):
    return site.rows(incremental.HISTORY), site.rows(incremental.INPUTS)


def shown(site):
    board = site.rows("select * from ward_board order by admission_id")
    return [history(site), [row | {"age_hours": None} for row in board]]


def run_and_kill_a_worker(site, as_of, cluster):
    steps = count(1)

    def say(text):
        if text.startswith("Building the marts: step") and next(steps) == 4:
            cluster.kill("worker_2")

    with pytest.raises(TransientError) as stopped:
        site.run(as_of, say=say)
    cluster.start("worker_2")
    return stopped.value


def tell(folder, warehouse, cluster=None):
    site = SiteUnderTest.create(folder, warehouse)
    story = Story(site)
    site.promote(invented_releases.carm_n(), invented_releases.day_4())
    for number, (as_of, tables) in enumerate(SEQUENCE):
        site.deliver(**tables)
        if number == 2:
            site.promote(invented_releases.dynamic_48h(), invented_releases.carm_nb())
        if number == 2 and cluster:
            before = shown(site)
            story.error = run_and_kill_a_worker(site, as_of, cluster)
            story.after_the_kill = before, shown(site)
        if number == 3 and cluster:
            site.edit_settings("scoring_workers = 1", "scoring_workers = 2")
        site.run(as_of)
        story.days.append(contents(site))
        story.histories.append(history(site))
    return story


@pytest.fixture(scope="module")
def story(cluster, tmp_path_factory):
    return tell(tmp_path_factory.mktemp("trino"), cluster.new_warehouse(), cluster)


@pytest.fixture(scope="module")
def on_duckdb(tmp_path_factory):
    return tell(tmp_path_factory.mktemp("duckdb"), None)


@pytest.mark.parametrize("day", range(len(SEQUENCE)))
def test_each_day_has_the_marts_and_scores_of_duckdb(story, on_duckdb, day):
    assert_same(story.days[day], on_duckdb.days[day])
    assert "scored" in set(story.days[day]["scores"]["status"])


def test_a_killed_worker_leaves_the_last_publication_whole(story):
    before, after = story.after_the_kill
    assert before[1] and after == before
    assert "the last publication stands" in str(story.error)
    statuses = [row["status"] for row in story.site.rows("select status from runs order by run_id")]
    assert statuses[:5] == ["published", "published", "failed", "published", "published"]


def test_history_is_only_ever_added_to(story):
    for earlier, later in pairwise(story.histories):
        for before, after in zip(earlier, later, strict=True):
            assert len(after) > len(before)
            assert after[: len(before)] == before
    assert any(row["status"] == "withdrawn" for row in story.histories[-1][0])


def test_nothing_vanishes(story):
    incremental.assert_every_row_is_counted(story.site, SEED)
    incremental.assert_every_inpatient_has_a_result_or_a_reason(story.site)


def test_a_risk_comes_only_from_a_promoted_release(story):
    first_runs = story.histories[1][0]
    with_risks = {row["model"] for row in first_runs if row["risk"] is not None}
    assert with_risks == {"carm_n", "day_4"}
    promoted = {row["release_id"] for row in story.site.rows("select * from promotions")}
    used = {row["release_id"] for row in story.histories[-1][0] if row["risk"] is not None}
    assert len(used) == 4 and used <= promoted


@pytest.mark.parametrize(
    "command",
    [["status"], ["loads", "list"], ["releases", "list"], ["quality", "list"], ["report"]],
    ids=" ".join,
)
def test_the_commands_work(story, command):
    outcome = story.site.cli(*command)
    assert outcome.out and not outcome.err.startswith("Error")


def test_explain_and_the_dictionary_say_what_they_say_on_duckdb(story, on_duckdb):
    assert story.site.cli("dictionary").out == on_duckdb.site.cli("dictionary").out
    admission = story.site.value("select min(admission_id) from ward_board")
    ours, theirs = (each.site.cli("explain", admission).out for each in (story, on_duckdb))
    assert admission in ours
    assert re.sub(r"run \d+", "", ours, flags=re.I) == re.sub(r"run \d+", "", theirs, flags=re.I)


@pytest.mark.parametrize(
    "query",
    [
        "delete from scores",
        "select 1; select 2",
        "select * from {prefix}raw.observations",
        "select * from iceberg.{prefix}ledger.score_revisions",
        'select * from {prefix}marts."census$files"',
        "select * from table(sequence(1, 3))",
    ],
)
def test_sql_reads_only_reporting_and_marts(story, query):
    prefix = story.site.site.settings.warehouse.schema_prefix
    assert story.site.cli("sql", f"select count(*) from {prefix}marts.census").status == 0
    outcome = story.site.cli("sql", query.format(prefix=prefix))
    assert outcome.status != 0 and "only" in outcome.err


def test_the_dashboards_show_what_they_do_on_duckdb(story, on_duckdb, superset_cache):
    def tables(site):
        with (
            serving(site, superset_cache) as served,
            signed_in(served.url, served.password) as viewer,
        ):
            return [viewer.every_tab(each.slug) for each in read_dashboards()]

    (ours, history, *_), (theirs, their_history, *_) = map(tables, (story.site, on_duckdb.site))
    assert ours["Inpatients, most urgent first"] == theirs["Inpatients, most urgent first"] != []
    assert history["This stay"] == their_history["This stay"] != []


def test_a_load_is_read_without_reading_the_others(story, cluster):
    observations = f"iceberg.{story.site.site.settings.warehouse.schema_prefix}raw.observations"
    query = f"select max(value), count(*) from {observations} where _load_id > 4"
    ((_, rows),) = cluster.rows(query)
    ((plan,),) = cluster.rows(f"explain analyze {query}")
    assert max(map(int, re.findall(r"Input: (\d+) rows", plan))) == rows
    assert 0 < rows < cluster.rows(f"select count(*) from {observations}")[0][0] / 2


def test_one_build_of_everything_changes_nothing(story):
    story.site.run(SEQUENCE[-1][0], full_refresh=True)
    assert history(story.site) == story.histories[-1]
    assert_same(contents(story.site), story.days[-1])


def test_a_blocked_run_shows_nothing_new(story):
    before = shown(story.site)
    with pytest.raises(BlockedError, match="Vital signs are stale"):
        story.site.run(SEQUENCE[-1][0] + timedelta(days=30))
    assert shown(story.site) == before
    assert story.site.value("select state from data_status") == "blocked"


def test_a_forgotten_patient_is_in_no_data_file(story, cluster):
    prefix = story.site.site.settings.warehouse.schema_prefix

    def patients_in_files():
        found = set()
        for path in cluster.folder.glob(f"iceberg/{prefix}*/**/*.parquet"):
            if "patient_id" in pq.read_schema(path).names:
                found.update(pq.ParquetFile(path).read(["patient_id"])[0].to_pylist())
        return found

    patient = story.site.value("select max(patient_id) from score_history")
    others = f"select * from score_history where patient_id != '{patient}' order by revision_id"
    before, kept = patients_in_files(), story.site.rows(others)
    outcome = story.site.cli("forget", "--even-if-inpatient", patient)
    assert outcome.status == 0, outcome.err
    assert before - patients_in_files() == {patient}
    assert story.site.rows(incremental.HISTORY) == kept


def test_deleting_later_facts_changes_no_input(cluster, tmp_path):
    no_look_ahead.test_deleting_later_facts_changes_no_input(
        4, "covid", cluster.new_warehouse, tmp_path
    )
