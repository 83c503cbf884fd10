"""A command's error quotes neither a row nor a password."""

import duckdb
import pytest

from orchestration.core.errors import ConfigurationError
from orchestration.core.failures import DEBUG_VARIABLE
from tests.sites import SiteUnderTest


@pytest.fixture(autouse=True)
def no_debugging(monkeypatch):
    monkeypatch.delenv(DEBUG_VARIABLE, raising=False)


def test_any_command_hides_an_unexpected_error_unless_asked(tmp_path, monkeypatch):
    site = SiteUnderTest.create(tmp_path, None)
    with duckdb.connect(site.site.duckdb_file) as damaged:
        damaged.execute(
            "create schema ledger;"
            " create view ledger.format as select cast(2718281828 as integer) as version"
        )
    outcome = site.cli("releases", "rollback", "dynamic_48h")
    assert outcome.status == 1
    assert outcome.err.startswith("Error: The command failed: ConversionException")
    assert "from schema.py:" in outcome.err
    assert "2718281828" not in outcome.err
    monkeypatch.setenv(DEBUG_VARIABLE, "1")
    assert "2718281828" in site.cli("releases", "rollback", "dynamic_48h").err


@pytest.mark.parametrize("password", ["kvwq/kvwq", "12/kvwq", "kvwq@kvwq", "kvwq?kvwq"])
def test_a_password_in_the_url_is_refused_whatever_it_holds(tmp_path, password):
    with pytest.raises(ConfigurationError, match="holds a password") as refusal:
        SiteUnderTest.create(tmp_path, f"postgresql://me:{password}@127.0.0.1/db")
    assert "kvwq" not in str(refusal.value)
    assert not list(tmp_path.iterdir())
