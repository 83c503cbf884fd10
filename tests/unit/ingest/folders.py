"""Sites and input files for the loader's tests."""

import csv
import io

from orchestration.core.site import Site, parse_settings
from orchestration.ingest.files import list_input
from orchestration.ingest.reading import read_file

ADMISSIONS = "admission_id,patient_id,admitted_at\n"
OBSERVATIONS = "patient_id,code,value,observed_at\n"
NOON = "2025-03-02 12:00:00"


def new_site(folder, warehouse=None, settle_seconds=0, **input_settings):
    (folder / "input").mkdir(exist_ok=True)
    document = {
        "timezone": "UTC",
        "population": "covid",
        "input": {"path": "input", **input_settings},
        "warehouse": warehouse or {},
        "schedule": {"settle_seconds": settle_seconds},
    }
    return Site(folder, parse_settings(document, "a test"))


def put(site, name, content):
    path = site.input_folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(folder, content, name="observations.csv", **input_settings):
    """The rows that the reader makes of one file, in order."""
    site = new_site(folder, **input_settings)
    put(site, name, content)
    file = next(file for file in list_input(site) if file.name == name)
    rows = [row for batch in read_file(file, site.settings.input) for row in batch.to_pylist()]
    return sorted(rows, key=lambda row: row["_line"])


def read_column(folder, column, values, separator=",", **input_settings):
    """What the reader makes of these values in one column of an observations file."""
    base = {"patient_id": "P1", "code": "crp", "value": "5", "observed_at": NOON}
    text = io.StringIO()
    writer = csv.DictWriter(text, list({**base, column: ""}), delimiter=separator)
    writer.writeheader()
    writer.writerows({**base, column: value} for value in values)
    return [row[column] for row in read(folder, text.getvalue(), **input_settings)]
