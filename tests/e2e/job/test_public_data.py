"""The job on MIMIC-IV and Tongji. Expected values are worked out here, from the files."""

import pandas as pd
import pytest

from tests.e2e.job.comparing import assert_same, contents
from tests.sites import SiteUnderTest, command_line


def new_site(folder, url, *options):
    warehouse = ["--warehouse", url] if url else []
    assert command_line("init", folder, *options, *warehouse).status == 0
    return SiteUnderTest(folder)


@pytest.fixture(scope="module")
def stays(public_data):
    times = ["admittime", "edregtime", "dischtime", "deathtime"]
    stays = pd.read_csv(
        public_data / "mimic_iv/hosp/admissions.csv.gz", dtype={"hadm_id": str}, parse_dates=times
    )
    return stays.assign(start=stays[times[:2]].min(axis=1), end=stays[times[2:]].min(axis=1))


@pytest.fixture(scope="module")
def charted(public_data):
    return pd.read_csv(
        public_data / "mimic_iv/icu/chartevents.csv.gz",
        usecols=["hadm_id", "charttime", "itemid", "valuenum"],
        dtype={"hadm_id": str},
        parse_dates=["charttime"],
    )


@pytest.fixture(scope="module")
def mid_stay_times(public_data):
    """30 hours into two long stays in intensive care."""
    icu = pd.read_csv(public_data / "mimic_iv/icu/icustays.csv.gz", parse_dates=["intime"])
    long = icu[icu["los"] > 3].sort_values("intime")
    return list(long["intime"].iloc[[5, 35]] + pd.Timedelta(hours=30))


@pytest.fixture(scope="module")
def mimic_sites(public_data, postgres, mid_stay_times, tmp_path_factory):
    sites = {}
    for engine, url in [("duckdb", None), ("postgres", postgres.new_database())]:
        site = sites[engine] = new_site(
            tmp_path_factory.mktemp("mimic"),
            url,
            *("--source", "mimic-iv", "--input", public_data / "mimic_iv"),
            *("--timezone", "UTC", "--population", "all_adults"),
        )
        for as_of in [*mid_stay_times, "latest"]:
            outcome = site.cli("run", "--as-of", as_of)
            assert outcome.status == 0, outcome.err
    return sites


@pytest.fixture
def mimic(mimic_sites, engine):
    return mimic_sites[engine]


def test_mimic_has_its_admissions_and_deaths(mimic):
    outcomes = mimic.frame("select outcome from marts.admission_features")["outcome"]
    assert outcomes.value_counts().to_dict() == {"alive": 260, "died": 15}
    assert mimic.value("select census from runs where is_shown") == 0


def test_mimic_is_scored_wherever_the_inputs_exist(mimic):
    rows = mimic.frame(
        "select features.*, scores.model, scores.status, scores.reason, scores.risk"
        " from marts.landmark_features as features left join scores"
        " using (admission_id, kind, prediction_time)"
    )
    dynamic, news2 = (rows[rows["model"] == model] for model in ("dynamic_48h", "news2"))
    assert len(dynamic) == len(news2) == len(rows) / 3
    needed = ["age", "heart_rate_mean", "respiratory_rate_min", "sf_ratio_min"]
    has_inputs = dynamic[needed].notna().all(axis=1) & (dynamic["fio2_unknown"] == 0)
    assert has_inputs.sum() > 400
    assert (dynamic["status"] == has_inputs.map({True: "rank_only", False: "missing_inputs"})).all()
    assert ((news2["status"] == "scored") == news2["news2"].notna()).all()
    assert (news2["status"] == "scored").sum() > 400
    assert rows.loc[rows["status"] != "scored", "reason"].notna().all()
    assert rows["risk"].isna().all()
    assert (
        mimic.value("select count(*) from scores where model = 'news2' and kind = 'admission'")
        == 275
    )


def test_mimic_in_mid_stay(mimic, stays, charted, mid_stay_times):
    for time in mid_stay_times:
        board = mimic.rows("select * from ward_board_history where as_of = :time", time=time)
        in_hospital = stays.loc[(stays["start"] <= time) & (time < stays["end"]), "hadm_id"]
        assert {row["admission_id"] for row in board} == set(in_hospital)

        last_day = charted[charted["charttime"].between(time - pd.Timedelta("24h"), time, "right")]
        pulses = last_day[last_day["itemid"] == 220045].groupby("hadm_id")["valuenum"].mean()
        current = mimic.rows(
            "select admission_id, value from score_inputs where model = 'dynamic_48h'"
            " and kind = 'current' and prediction_time = :time and term = 'heart_rate_mean'",
            time=time,
        )
        assert current
        assert {row["admission_id"]: row["value"] for row in current} == pytest.approx(dict(pulses))
        assert any(row["news2_status"] == "scored" for row in board)


def test_mimic_is_the_same_on_both_engines(mimic_sites):
    assert_same(contents(mimic_sites["postgres"]), contents(mimic_sites["duckdb"]))


def test_tongji_runs_and_withholds_what_needs_vital_signs(public_data, new_warehouse, tmp_path):
    site = new_site(
        tmp_path,
        new_warehouse(),
        *("--input", public_data / "tongji/native"),
        *("--timezone", "Asia/Shanghai", "--population", "covid"),
    )
    assert site.cli("run").status == 0
    outcomes = site.frame("select outcome from marts.admission_features")["outcome"]
    assert outcomes.value_counts().to_dict() == {"alive": 201, "died": 174}
    query = "select distinct status from scores where kind = 'landmark' and model != 'dynamic_stay'"
    assert site.value(query) == "withheld"
    assert site.row(
        """
        select count(*) as patients, count(*) filter (where outcome = 'died') as deaths
        from marts.admission_features
        where day_4_ineligible_reason is null and admission_id in (
            select admission_id from (
                select admission_id from marts.lab_trajectories where concept != 'lymphocytes'
                group by admission_id, concept having count(*) >= 2
            ) as tests
            group by admission_id having count(*) = 4
        )
        """
    ) == {"patients": 58, "deaths": 39}
    query = "select count(*) from marts.rejected_rows where code = 'platelets' and reason = :reason"
    assert site.value(query, reason="out_of_bounds") == 4
