"""Writes a hospital's native tables as its systems would have shown them at a given time."""

import gzip
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from orchestration.synthetic import administration, treatment
from orchestration.synthetic.clock import minutes
from orchestration.synthetic.hospital import Hospital, require_offset
from orchestration.synthetic.observations import blocks_between, observations
from orchestration.synthetic.simulation import Simulation, simulate_hospital
from orchestration.synthetic.versions import as_exported, concatenate, shown_between
from orchestration.synthetic.wards import ward_tables

FORMATS = ("csv", "csv.gz", "parquet")
# Admissions come last, so that a reader who finds them finds the rest.
_COLUMNS = {
    "observations": "patient_id code value observed_at admission_id unit specimen available_at"
    " observation_id status",
    "patients": "patient_id birth_date sex ethnicity display_id",
    "wards": "ward beds hospital",
    "ward_stays": "admission_id ward started_at ended_at bed level_of_care status",
    "diagnoses": "patient_id code admission_id recorded_at status",
    "medications": "admission_id drug given_at dose unit route status",
    "interventions": "patient_id kind started_at admission_id ended_at status",
    "admissions": "admission_id patient_id admitted_at discharged_at outcome died_at"
    " admission_type specialty hospital expected_discharge_at status",
}
_PART_ROWS = 1_000_000


def write_extract(
    hospital: Hospital,
    folder: Path,
    *,
    until: datetime,
    since: datetime | None = None,
    format: str = "csv",
) -> list[Path]:
    """Write the eight tables as they stood at `until`, and return the files.

    With `since`, write only the rows that were new or changed in (since, until].
    """
    _check_request(hospital, since, until, format)
    simulation, tables = _small_tables(hospital)
    window = (None if since is None else minutes(since), minutes(until))
    folder.mkdir(parents=True, exist_ok=True)
    stamp = f"{until.astimezone(UTC):%Y%m%dT%H%M}"
    paths = []
    for name, columns in _COLUMNS.items():
        parts = (
            _observation_parts(simulation, *window)
            if name == "observations"
            else [shown_between(tables[name], *window)]
        )
        for number, part in enumerate(parts, start=1):
            suffix = f"_{number:03}" if number > 1 else ""
            paths.append(folder / f"{name}_{stamp}{suffix}.{format}")
            _write(as_exported(part, columns.split(), simulation.clock), paths[-1], format)
    return paths


def _check_request(
    hospital: Hospital, since: datetime | None, until: datetime, format: str
) -> None:
    if format not in FORMATS:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    require_offset("until", until)
    if until > hospital.end:
        raise ValueError(f"until is past the hospital's end, {hospital.end}: give it a later end")
    if since is not None:
        require_offset("since", since)
        if minutes(since) >= minutes(until):
            raise ValueError(f"since ({since}) must be at least a minute before until ({until})")


@lru_cache(maxsize=2)
def _small_tables(hospital: Hospital) -> tuple[Simulation, dict[str, pa.Table]]:
    simulation = simulate_hospital(hospital)
    return simulation, {
        "patients": administration.patients(simulation),
        "admissions": administration.admissions(simulation),
        "diagnoses": administration.diagnoses(simulation),
        "medications": treatment.medications(simulation),
        "interventions": treatment.interventions(simulation),
        **ward_tables(simulation),
    }


# Enough blocks to cover everyone in hospital on one day, at a census of 1,000.
@lru_cache(maxsize=14)
def _observation_block(hospital: Hospital, block: int) -> pa.Table:
    return observations(_small_tables(hospital)[0], block)


def _observation_parts(simulation: Simulation, since: int | None, until: int) -> Iterator[pa.Table]:
    # An empty file still needs its columns, which it takes from the first block.
    blocks = blocks_between(simulation, since, until) or [0]
    pending = []
    for block in blocks:
        # Only daily extracts come back to a block, so a whole history is not worth keeping.
        rows = (
            observations(simulation, block)
            if since is None
            else _observation_block(simulation.hospital, block)
        )
        pending.append(shown_between(rows, since, until))
        if block == blocks[-1] or sum(map(len, pending)) >= _PART_ROWS:
            yield concatenate(*pending)
            pending = []


def _write(table: pa.Table, path: Path, format: str) -> None:
    # Readers go by a name's start and end, so they ignore the file until it is renamed.
    partial = path.with_name(f".{path.name}.partial")
    unquoted = pyarrow.csv.WriteOptions(quoting_style="none", batch_size=65_536)
    if format == "parquet":
        pyarrow.parquet.write_table(table, partial)
    elif format == "csv.gz":
        with gzip.GzipFile(partial, "wb", compresslevel=1, mtime=0) as file:
            pyarrow.csv.write_csv(table, file, unquoted)
    else:
        pyarrow.csv.write_csv(table, partial, unquoted)
    partial.replace(path)
