"""The registry of sources agrees with the dbt project, and decides what the settings may say."""

from importlib.resources import files

import pytest

from orchestration.core.errors import ConfigurationError
from orchestration.ingest.contract import CONTRACT
from orchestration.ingest.sources import SOURCES, source_of
from tests.unit.ingest.folders import new_site


@pytest.mark.parametrize("folder", [s.dbt_folder for s in SOURCES.values() if s.dbt_folder])
def test_a_source_has_a_model_for_each_table_of_the_contract(folder):
    models = files("dbt_project") / "models/sources" / folder
    assert [t.name for t in CONTRACT if not (models / f"{folder}__{t.name}.sql").is_file()] == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"source": "hl7"}, "input.source: use one of native, mapped, omop, fhir, mimic-iv"),
        ({"source": "fhir", "path": "warehouse:extract"}, "path must be a folder"),
        ({"terms": {"icu": ["CCU"]}}, "terms are for the fhir and omop sources"),
    ],
)
def test_settings_that_do_not_fit_the_source_are_refused(tmp_path, settings, message):
    with pytest.raises(ConfigurationError, match=message):
        source_of(new_site(tmp_path, **settings))
