"""Loading a site without building it, which takes a fraction of a run."""

from orchestration.ingest.load import load_input
from orchestration.ledger.schema import migrate
from orchestration.steps.access import holding
from orchestration.steps.erasures import finish_erasures
from tests.e2e.stored.searching import stored


def load(site, **tables):
    site.deliver(**tables)
    with holding(site.site) as warehouse:
        migrate(site.site, warehouse)
        finish_erasures(site.site, warehouse)
        loaded = warehouse.has_table("{raw}", "files")
        last = warehouse.value("select max(load_id) from {raw}.files") if loaded else 0
        load_input(site.site, warehouse, (last or 0) + 1, lambda text: None)
        finish_erasures(site.site, warehouse)
    assert_files_add_up(site)


def assert_files_add_up(site):
    """Each file's account against the lines that its table really holds."""
    tables = stored(
        site,
        "select table_name from information_schema.columns"
        " where table_schema = 'raw' and column_name = '_row_hash'",
    )
    lines = " union all ".join(
        f"select distinct _file_id, _line from raw.{name}" for (name,) in tables
    )
    assert not stored(
        site,
        f"select path from raw.files left join (select _file_id, count(*) as held from ({lines})"
        " as lines group by 1) as counts on file_id = _file_id"
        " where coalesce(held, 0) != rows_stored + rows_withdrawn"
        " or rows_stored + rows_forgotten > rows_read",
    )


def forget(site, patient, *options):
    outcome = site.cli("forget", "--even-if-inpatient", patient, *options)
    assert outcome.status == 0, outcome.err
    assert patient not in outcome.out + outcome.err or patient.isdigit()
    return outcome


def stay(admission, patient, **more):
    return {"admission_id": admission, "patient_id": patient, "admitted_at": "2025-03-01", **more}


def result(patient, value, **more):
    at = f"2025-03-01 10:{value % 60:02}"
    return {"patient_id": patient, "code": "crp", "value": value, "observed_at": at, **more}


def bed(admission, ward="A"):
    return {"admission_id": admission, "ward": ward, "started_at": "2025-03-01 09:00"}
