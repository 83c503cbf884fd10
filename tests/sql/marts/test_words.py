"""Words, codes and values as hospitals write them, each as one patient of a site."""

import pytest

from orchestration.ingest.seeds import seed_rows
from orchestration.warehouse import connect
from tests.sites import SiteUnderTest
from tests.sql.marts.cases import words
from tests.sql.marts.cases.case import NOW, Results, case, deliver, obs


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
    site = SiteUnderTest.create(
        tmp_path_factory.mktemp("site"), new_warehouse(), code_lists={"asthma": ["J45", "E84"]}
    )
    (site.folder / "words.csv").write_text(words.WORDS_CSV, encoding="utf-8")
    (site.folder / "codes.csv").write_text(words.CODES_CSV)
    # This stay is long over, so only a rebuild of everyone reads it again.
    past = case("long ago", obs("heart_rate", 80, -900, status="Q8"))
    past.rows.append(("stay", {"admitted_at": -901, "discharged_at": -890, "outcome": "alive"}))
    deliver(site, [*words.CASES, past])
    site.run_steps(f"{NOW}Z")
    return site


@pytest.fixture(scope="module")
def results(site):
    return WordResults(site)


@pytest.mark.parametrize("case", words.CASES, ids=lambda case: case.name)
def test_case(results, case):
    results.check(case)


def test_a_new_word_and_a_star_for_other_codes_apply_to_rows_already_loaded(site, results):
    def counts():
        with connect(site.site) as warehouse:
            rows = warehouse.execute("select * from {marts}.row_counts")
            word = warehouse.value("select count(*) from {marts}.rejected_rows where word = 'Q8'")
        return [word] + [
            sum(row["row_count"] for row in rows if fate in (row["reason"], row["disposition"]))
            for fate in ("unknown_code", "code_ignored", "used")
        ]

    word, unknown, ignored, used = counts()
    assert (word, unknown, ignored) == (1, 1, 0)
    (site.folder / "words.csv").write_text(f"{words.WORDS_CSV}status,q8,stands\n", encoding="utf-8")
    (site.folder / "codes.csv").write_text(f"{words.CODES_CSV}*,ignore,,,,,\n")
    site.run_steps(f"{NOW}Z", last="build")
    assert counts() == [0, 0, 1, used + 1]


def test_every_word_in_the_seeds_has_one_meaning(site):
    with connect(site.site) as warehouse:
        clashes = warehouse.execute(
            "select subject, word from {staging}.stg_words where precedence < 5000"
            " group by subject, word having count(distinct meaning) > 1"
        )
    assert clashes == []


def test_loinc_codes_have_their_check_digits():
    answers = [
        row["spelling"]
        for row in seed_rows("spellings")
        if row["spelling"][:3] in ("LA1", "LA6", "LA9")
    ]
    for code in [row["code"] for row in seed_rows("loinc_codes")] + answers:
        body, digit = code.split("-")
        # LOINC's mod 10, in which a letter counts its place after the character 0.
        values = [ord(character) - ord("0") for character in reversed(body)]
        doubled = [2 * value - value // 5 * 9 for value in values[::2]]
        assert -(sum(doubled) + sum(values[1::2])) % 10 == int(digit), code


def test_snomed_codes_have_their_check_digits():
    words = [row["spelling"] for row in seed_rows("spellings") if len(row["spelling"]) > 6]
    for code in [row["code"] for row in seed_rows("snomed_codes")] + [*filter(str.isdigit, words)]:
        assert verhoeff(code) == 0, code


def verhoeff(code):
    """The product of the permuted digits in the dihedral group of order 10."""
    product = 0
    for place, digit in enumerate(map(int, reversed(code))):
        for _ in range(place % 8):
            digit = (1, 5, 7, 6, 2, 8, 3, 0, 9, 4)[digit]
        turn = (product + digit if product < 5 else product - digit) % 5
        product = turn + 5 * ((product < 5) != (digit < 5))
    return product


def test_omop_has_an_id_for_each_loinc_code_and_names_nothing_unknown():
    read = {
        row["reads_as"] for row in seed_rows("omop/omop_concepts") if row["domain"] == "Measurement"
    }
    loinc = {row["code"] for row in seed_rows("loinc_codes")}
    # Alertness has two other ids. This code needs a concept table, or must be the source value.
    assert loinc - read == {"67775-7"}
    others = {row["code"] for row in seed_rows("snomed_codes")}
    assert read - loinc <= others | {row["concept"] for row in seed_rows("concepts")}
