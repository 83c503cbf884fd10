import pytest

from orchestration.errors import ConfigurationError
from orchestration.loading.codes import read_codes
from tests.orchestration.loading.folders import new_site


def codes(folder, text):
    site = new_site(folder)
    site.codes_file.write_text(text, encoding="utf-8")
    return read_codes(site)


def test_no_file_gives_an_empty_table(tmp_path):
    table = read_codes(new_site(tmp_path))
    assert (len(table), table.column_names) == (0, ["code", "concept", "unit", "specimen"])


def test_a_code_listed_twice_alike_counts_once(tmp_path):
    table = codes(tmp_path, "Code;Concept;Unit\nNA;Sodium;mmol/L\nna;sodium;mmol/l\n007;ignore;\n")
    assert table.to_pylist() == [
        {"code": "NA", "concept": "sodium", "unit": "mmol/L", "specimen": None},
        {"code": "007", "concept": "ignore", "unit": None, "specimen": None},
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("code,concept\nK,kalium\n", 'line 2: "kalium" is not a concept'),
        ("code,concept\nK,potassium\nk,sodium\n", "line 3: .* another way on line 2"),
        ("code,concept\nK,potassium,mmol/L\n", "line 2: wrong number of columns"),
        ("code,meaning\nK,potassium\n", "no column named concept"),
    ],
)
def test_mistakes(tmp_path, text, message):
    with pytest.raises(ConfigurationError, match=message):
        codes(tmp_path, text)
