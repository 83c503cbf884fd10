import pytest

from orchestration.ingest.file_names import in_load_order


@pytest.mark.parametrize(
    ("names", "date_order"),
    [
        (["a_9.csv", "a_10.csv.gz", "a_fix.txt"], None),
        (["2025-03-14/a_2.ndjson", "2025-03-15/a_1.ndjson"], None),
        (["a_vitals_20250314.csv", "a_labs_202503150700.csv"], None),
        (["a_31122024.csv", "a_01012025.csv"], None),
        (["a_12-31-2024.csv", "a_1-1-2025.csv"], None),
        (["a_02.01.2025.csv", "a_01.02.2025.csv"], "day_first"),
        (["a_31Dec26.csv", "a_01Jan27.csv"], None),
        (["archive/a.csv", "a.csv"], None),
        (["a March 31 2025.xlsx", "a April 1 2025.xlsx"], None),
    ],
)
def test_the_order_of_files(names, date_order):
    assert in_load_order(reversed(names), date_order) == names
