"""Words, codes and values as hospitals write them, each as one patient of a site."""

import pytest

from orchestration.warehouse import connect
from tests.dbt_project.cases import words
from tests.dbt_project.cases.case import NOW, Results, case, deliver, obs
from tests.sites import SiteUnderTest


class WordResults(Results):
    """Adds the words that rejected_rows shows, and the concepts that are used or set aside."""

    def __init__(self, site):
        super().__init__(site)
        for row in site.rows("select * from marts.rejected_rows"):
            self._found[row["owner"].partition(":")[2]]["failed"][row["word"]] = row["subject"]
        with connect(site.site) as warehouse:
            for row in warehouse.execute("select * from {staging}.stg_observations"):
                found = self._found[row["patient_id"]]
                if row["disposition"] == "used":
                    found["concepts"].setdefault("all", set()).add(row["concept"])
                elif row["disposition"] == "rejected":
                    found["unread"][row["concept"]] = row["reason"]


@pytest.fixture(scope="module")
def site(new_warehouse, tmp_path_factory):
    site = SiteUnderTest.create(tmp_path_factory.mktemp("site"), new_warehouse())
    (site.folder / "words.csv").write_text(words.WORDS_CSV, encoding="utf-8")
    (site.folder / "codes.csv").write_text(words.CODES_CSV)
    # This stay is long over, so only a rebuild of everyone reads it again.
    past = case("long ago", obs("heart_rate", 80, -900, status="Q8"))
    past.rows.append(("stay", {"admitted_at": -901, "discharged_at": -890, "outcome": "alive"}))
    deliver(site, [*words.CASES, past])
    site.run(f"{NOW}Z")
    return site


@pytest.fixture(scope="module")
def results(site):
    return WordResults(site)


@pytest.mark.parametrize("case", words.CASES, ids=lambda case: case.name)
def test_case(results, case):
    results.check(case)


def test_a_new_word_applies_to_rows_already_loaded(site, results):
    query = "select count(*) from marts.rejected_rows where word = 'Q8'"
    assert site.value(query) == 1
    (site.folder / "words.csv").write_text(f"{words.WORDS_CSV}status,q8,stands\n", encoding="utf-8")
    site.run(f"{NOW}Z")
    assert site.value(query) == 0


def test_a_star_ignores_all_other_codes(site, results):
    query = "select sum(row_count) from marts.row_counts where reason = :reason"
    assert site.value(query, reason="unknown_code") == 1
    used = site.value("select sum(row_count) from marts.row_counts where disposition = 'used'")
    (site.folder / "codes.csv").write_text(f"{words.CODES_CSV}*,ignore,,,,,\n")
    site.run(f"{NOW}Z")
    assert site.value(query, reason="unknown_code") is None
    assert site.value(query, reason="code_ignored") == 1
    assert (
        site.value("select sum(row_count) from marts.row_counts where disposition = 'used'") == used
    )
