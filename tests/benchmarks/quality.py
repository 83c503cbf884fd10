"""The injected faults that the checks catch on the first day, and the alarms of a normal year.

python -m tests.benchmarks.quality INPATIENTS SEED
"""

import sys
import tempfile
from pathlib import Path

from orchestration.steps.quality.messages import describe
from tests.sql.quality.faults import FAULTS, spoiling
from tests.sql.quality.hospitals import (
    LAST_MORNING,
    ZONE,
    check_only,
    deliver,
    hospital,
    new_site,
)


def findings_of(history, spoil=None):
    with tempfile.TemporaryDirectory() as folder:
        site = new_site(Path(folder))
        deliver(site, history, LAST_MORNING, spoil=spoil)
        return check_only(site)[1]


def main(inpatients, seed):
    findings = findings_of(hospital(inpatients, 70, seed), spoiling(FAULTS))
    for fault in FAULTS:
        hours = [finding.noticed + 1 - fault.hours[0] for finding in fault.caught_by(findings)]
        print(f"{fault.name:40}", f"after {min(hours)} hours" if hours else "MISSED")
    findings = findings_of(hospital(inpatients, 365, seed))
    print(f"A normal year: {len(findings)} findings")
    for finding in findings:
        print(describe([finding], ZONE))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
