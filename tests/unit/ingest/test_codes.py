import pytest

from orchestration.core.errors import ConfigurationError
from orchestration.ingest.site_tables import read_codes, read_words
from tests.unit.ingest.folders import new_site


def codes(folder, text):
    site = new_site(folder)
    site.codes_file.write_text(text, encoding="utf-8")
    return read_codes(site)


def test_no_file_gives_an_empty_table(tmp_path):
    table = read_codes(new_site(tmp_path))
    assert (len(table), table.column_names[:2]) == (0, ["code", "concept"])


def test_a_code_listed_twice_alike_counts_once(tmp_path):
    table = codes(tmp_path, "Code;Concept;Unit\nNA;Sodium;mmol/L\nna;sodium;mmol/l\n007;ignore;\n")
    assert table.select(["code", "concept", "unit", "specimen"]).to_pylist() == [
        {"code": "NA", "concept": "sodium", "unit": "mmol/L", "specimen": None},
        {"code": "007", "concept": "ignore", "unit": None, "specimen": None},
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_line_may_stop_after_its_last_entry(tmp_path, ending):
    lines = [
        "code,concept,unit,specimen",
        '"K, gas",potassium',
        "CR,creatinine,mg/dL",
        "*,ignore",
    ]
    table = codes(tmp_path, ending.join(lines))
    assert table["code"].to_pylist() == ["K, gas", "CR", "*"]
    assert table["unit"].to_pylist() == [None, "mg/dL", None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("code,concept\nK,kalium\n", 'line 2: "kalium" is not a concept'),
        ("code,concept\nK,potassium\nk,sodium\n", "line 3: .* another way on line 2"),
        ("code,concept\nK,potassium,mmol/L\n", "line 2: wrong number of columns"),
        ("code,meaning\nK,potassium\n", "no column named concept"),
        ("code,concept\n*,sodium\n", "line 2: .* can only be `ignore`"),
        ("code,concept,value_map\nL,alertness,1=alert;2=voice\n", "line 2: .* cannot be read"),
        ("code,concept,value_map\nL,alertness,a=alert|A=voice\n", '"A=voice" in value_map'),
    ],
)
def test_mistakes(tmp_path, text, message):
    with pytest.raises(ConfigurationError, match=message):
        codes(tmp_path, text)


def words(folder, lines):
    site = new_site(folder)
    site.words_file.write_text(f"Subject;Word;Meaning\n{lines}", encoding="utf-8-sig")
    return [tuple(row.values()) for row in read_words(site).to_pylist()]


def test_words_take_the_seeds_spelling_of_their_meaning(tmp_path):
    lines = "Status;NA;Not done\nstatus;na;not_done\nunit;mikromol/l;UMOL/L\n"
    assert words(tmp_path, lines) == [
        ("status", "NA", "not_done"),
        ("unit", "mikromol/l", "µmol/L"),
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("colour;red;stands\n", 'line 2: the subject "colour" is not one of: .*specimen'),
        ("status;X;gone\n", 'the meaning "gone" is not one of: not_done, stands, withdrawn'),
        ("status;X;stands\nstatus;x;withdrawn\n", "line 3: .* another way on line 2"),
        ("status;;stands\n", "line 2: no word"),
        ("status;X|Gone;withdrawn\n", "Give one of them"),
    ],
)
def test_mistakes_in_words(tmp_path, lines, message):
    with pytest.raises(ConfigurationError, match=message):
        words(tmp_path, lines)
