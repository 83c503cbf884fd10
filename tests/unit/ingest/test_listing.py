import pytest

from orchestration.ingest.files import list_input, unmatched_names
from tests.unit.ingest.folders import OBSERVATIONS, new_site


@pytest.mark.parametrize("path", [".", ".."])
def test_an_input_folder_that_holds_the_site_leaves_out_the_sites_own_files(tmp_path, path):
    (folder := tmp_path / "site").mkdir()
    site = new_site(folder, path=path)
    own = ["seeds/wards.csv", "tests/fixtures/observations.csv", "target/run/wards.csv"]
    own += ["state/observations.csv", "codes.csv", "models/wards.sql", "expectations/site.json"]
    for name in [*own, "tests/observations.csv"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(OBSERVATIONS)
    listed = list_input(site)
    assert [file.path for file in listed] == [folder / "tests/observations.csv"]
    assert unmatched_names(site, listed) == []
