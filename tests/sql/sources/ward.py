"""Reading what a hand-made site shows, as of the morning of 3 March."""

from orchestration.warehouse import connect
from tests.sql.sources.accounts import rows_in

ADMITTED = "2025-03-01 08:00:00"
LEFT = "2025-03-02 10:00:00"
CHARTED = "2025-03-03 05:00:00"
AS_OF = "2025-03-03 07:00"


def run(site):
    """Each inpatient's ward and current features, and each admission's outcome."""
    site.run_steps(AS_OF)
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


class Results:
    """What a run made of each patient: features, stored observations and rejected rows."""

    def __init__(self, site):
        self.shown = run(site)
        self.doubts = {
            row["admission_id"]: row["stay_doubts"]
            for row in site.rows("select * from marts.inpatients where stay_doubts is not null")
        }
        self._rejected = site.rows("select * from marts.rejected_rows")
        with connect(site.site) as warehouse:
            self._stored = warehouse.execute(
                "select * from {staging}.stg_observations where disposition = 'used'"
            )

    def stored(self, patient):
        rows = [row for row in self._stored if row["patient_id"] == str(patient)]
        return {row["concept"]: row["value"] for row in rows}

    def rejected(self, owner):
        rows = [row for row in self._rejected if row["owner"].partition(":")[2] == str(owner)]
        return {row["reason"]: row["word"] for row in rows}

    def rejections(self):
        """Return the reasons and words for every patient or admission that has any."""
        owners = {row["owner"].partition(":")[2] for row in self._rejected}
        return {owner: self.rejected(owner) for owner in owners}
