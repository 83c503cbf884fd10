"""Reading what a hand-made site shows, as of the morning of 3 March."""

from tests.sql.sources.accounts import rows_in

ADMITTED = "2025-03-01 08:00:00"
CHARTED = "2025-03-03 05:00:00"
AS_OF = "2025-03-03 07:00"


def run(site):
    """Each inpatient's ward and current features, and each admission's outcome."""
    site.run(AS_OF)
    rows_in(site)
    shown = {
        row["admission_id"]: row for row in site.rows("select * from marts.admission_features")
    }
    for query in (
        "select * from marts.landmark_features where kind = 'current'",
        "select admission_id, ward, bed from ward_board",
    ):
        for row in site.rows(query):
            shown.setdefault(row["admission_id"], {}).update(row)
    return shown


def of(row, *names):
    return [row.get(name) for name in names]
