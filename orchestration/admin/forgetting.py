"""A person's request to forget a patient."""

from collections.abc import Callable

from orchestration.core.errors import ConfigurationError, WardcastError
from orchestration.core.site import Site
from orchestration.ingest.erasure.catalogue import refuse_hidden_patients, stored_ids, stored_tables
from orchestration.ingest.erasure.finding import Traces, find_traces
from orchestration.ingest.erasure.merges import add_merged_ids
from orchestration.ingest.erasure.register import ErasureRequest, Register, open_register
from orchestration.ingest.input_table import ID_KINDS
from orchestration.ingest.tables import tables_of
from orchestration.ledger.schema import migrate
from orchestration.steps.access import holding
from orchestration.steps.erasures import finish_erasures
from orchestration.warehouse.base import Row, Warehouse


def forget(
    site: Site,
    patient_id: str,
    in_advance: bool,
    say: Callable[[str], None],
    even_if_inpatient: bool = False,
) -> tuple[Row, bool]:
    """Return the record of the erasure, and whether it had been asked for before."""
    if not (patient_id := patient_id.strip()):
        raise ConfigurationError("Give the patient_id of the patient to forget.")
    with holding(site) as warehouse:
        migrate(site, warehouse)
        request = ErasureRequest.made_now()
        register = open_register(site, warehouse) or Register.begin(site.settings.id, request)
        if added := register.add("patient", [patient_id], request):
            _refuse_untraceable(site, warehouse)
            if not in_advance and patient_id not in stored_ids(site, warehouse, "patient"):
                raise WardcastError(
                    "No stored row has that patient_id, so nothing was erased. Ids are compared "
                    "exactly, and a display_id or admission_id will not do. To keep out a patient "
                    "who has not been loaded yet, add --in-advance."
                )
            added += add_merged_ids(site, warehouse, register, added, request)
            if not even_if_inpatient:
                with warehouse.transaction():
                    traces = find_traces(site, warehouse, register, added)
                _refuse_inpatient(warehouse, traces)
            # From here on, whichever command writes next completes the erasure.
            register.save(site.erasures_file)
        finish_erasures(site, warehouse, say, must_purge=True)
        digest = register.digest("patient", patient_id)
        made_at = next(entry.made_at for entry in register.entries if entry.digest == digest)
        (record,) = warehouse.execute(
            "select * from {ledger}.erasures where made_at = :made_at", made_at=made_at
        )
    return record, not added


def _refuse_inpatient(warehouse: Warehouse, traces: Traces) -> None:
    """Refuse a patient who is on the published board, or in hospital in a later, blocked build."""
    inpatients = warehouse.execute(
        "select patient_id, admission_id from {ledger}.board_patients where run_id ="
        " (select max(run_id) from {ledger}.run_ends where status = 'published')"
    )
    if warehouse.has_table("{marts}", "inpatients"):
        inpatients += warehouse.execute("select patient_id, admission_id from {marts}.inpatients")
    if any(
        row["patient_id"] in traces.patients or row["admission_id"] in traces.admissions
        for row in inpatients
    ):
        raise WardcastError(
            "That patient was in hospital at the last run, so nothing was erased. Forgetting them "
            "takes them off the ward board for good, however ill they become. Wait for their "
            "discharge or, once the ward knows, add --even-if-inpatient."
        )


def _refuse_untraceable(site: Site, warehouse: Warehouse) -> None:
    tables = tables_of(site)
    refuse_hidden_patients(tables)
    stored = {table.raw_name: table for table in stored_tables(site, warehouse)}
    for table in tables:
        if any(stored.get(table.raw_name, table).naming(k) != table.naming(k) for k in ID_KINDS):
            raise ConfigurationError(
                f"The mapping takes the ids of {table.name} from a column that has not been "
                "loaded yet. Use `wardcast run` first."
            )
