"""Erasing someone who is in hospital takes an option of its own."""

import pytest

from orchestration.core.errors import BlockedError
from tests.e2e.job.wards import admission, day, rounds
from tests.sites import SiteUnderTest


def test_an_inpatient_is_forgotten_only_with_the_explicit_option(tmp_path, new_warehouse):
    site = SiteUnderTest.create(tmp_path, new_warehouse())
    left = admission("left", discharged_at=day(0, 6), outcome="alive")
    site.deliver(admissions=[admission("here"), left], observations=rounds(0, 1, ["here"]))
    site.run_steps(day(1))
    # With no vital signs for days, the run that first sees this patient is blocked.
    site.deliver(admissions=[admission("new", admitted_at=day(3))])
    with pytest.raises(BlockedError):
        site.run_steps(day(4))

    for patient in ("patient-here", "patient-new"):
        for options in ([], ["--yes"], ["--in-advance"]):
            outcome = site.cli("forget", patient, *options)
            assert (outcome.status, "--even-if-inpatient" in outcome.err) == (1, True)
    assert not site.site.erasures_file.exists()

    assert site.cli("forget", "patient-left").status == 0
    assert site.value("select admission_id from ward_board") == "here"
    assert site.cli("forget", "patient-here", "--even-if-inpatient").status == 0
    assert site.rows("select admission_id from ward_board") == []
