"""The manual's pages for analysts, against a real site."""

import re
from datetime import date, datetime
from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score

from tests.sql.board.story import DYNAMIC, risk

DOCS = Path(__file__).parents[3] / "docs"
RECIPES = dict(
    re.findall(
        r"^## (.+?)\n.*?```sql\n(.*?)```",
        (DOCS / "sql-recipes.md").read_text(encoding="utf-8"),
        re.DOTALL | re.MULTILINE,
    )
)


def matured_landmarks(site):
    rows = site.frame("select * from score_outcomes where model = 'dynamic_48h'")
    matured = rows[rows["prediction_time"] <= datetime(2025, 10, 24, 7)]
    return matured[(matured["kind"] == "landmark") & matured["linear_predictor"].notna()]


def test_the_data_dictionary_is_up_to_date(week):
    printed = week.cli("dictionary").out
    assert "|  |" not in printed, "a view or column has no description"
    assert printed == (DOCS / "data-dictionary.md").read_text(encoding="utf-8"), (
        "Run `python scripts/write-data-dictionary.py`."
    )


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_runs_as_printed(week, title):
    outcome = week.cli("sql", "--csv", RECIPES[title])
    assert outcome.status == 0, outcome.err
    assert len(outcome.out.splitlines()) > 1


def test_the_trajectory(week):
    rows = week.frame(RECIPES["A patient's trajectory"])
    risks = rows[(rows["model"] == "dynamic_48h") & (rows["kind"] == "current")]
    assert list(risks["status"]) == ["rank_only", "scored", "scored"]
    assert list(risks["risk"][1:]) == pytest.approx([risk(5), risk(25)])


def test_last_tuesdays_board(week):
    rows = week.frame(RECIPES["The board as it stood last Tuesday"])
    assert set(rows["as_of_local"]) == {datetime(2025, 10, 21, 7)}
    assert (len(rows), rows["admission_id"][0]) == (18, "news2_high")
    assert "died_later" in set(rows["admission_id"])


def test_why_a_score_changed(week):
    rows = week.frame(RECIPES["Why a score changed between runs"])
    assert rows.to_numpy().tolist() == [["urea_latest", 5, 25, pytest.approx(0.2 * 20), 1]]
    rows = week.frame(RECIPES["Why a score was revised"])
    assert rows.to_numpy().tolist() == [
        ["dynamic_48h", datetime(2025, 10, 22, 10), 2, "urea_latest", 5, 7]
    ]


def test_observed_against_expected(week):
    (row,) = week.frame(RECIPES["Observed against expected, by month"]).itertuples()
    scores = matured_landmarks(week).dropna(subset="risk")
    # One death, at 05:00 UTC on the 24th, within 48 hours of two landmarks.
    assert (row.month_start, row.landmarks, row.observed) == (date(2025, 10, 1), len(scores), 2)
    assert row.observed_over_expected == pytest.approx(2 / scores["risk"].sum())


def test_two_releases_compared(week):
    rows = week.frame(RECIPES["Two releases compared"]).set_index("release_id")
    assert list(rows["deaths"]) == [1, 2]
    for release_id, scores in matured_landmarks(week).groupby("release_id"):
        expected = roc_auc_score(scores["died"], scores["linear_predictor"])
        assert float(rows["auroc"][release_id]) == pytest.approx(expected)
    assert list(rows["brier_score"].dropna().index) == [DYNAMIC.release_id]
