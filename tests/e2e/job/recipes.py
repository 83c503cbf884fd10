"""Sites that several tests of the job share. See tests/shared_sites.py."""

from tests.e2e.job.wards import admission, day, open_ward, rounds
from tests.unit.scoring import invented_releases


def published_ward(sites):
    """Run 1 is published, as of day 2."""
    site = sites.new()
    site.promote(invented_releases.dynamic_48h())
    open_ward(site, last_day=2)
    site.run_steps(day(2))
    return site


def next_day_delivered(sites):
    site = sites.copy(published_ward)
    site.deliver(
        admissions=[admission("a1", discharged_at=day(1), outcome="alive")],
        observations=rounds(3, 3),
    )
    return site


def next_day_built(sites):
    """Run 2, as of day 3, has got as far as its marts."""
    site = sites.copy(next_day_delivered)
    site.run_steps(day(3), last="build")
    return site


def next_day_published(sites):
    site = sites.copy(next_day_built)
    site.run_steps(first="check")
    return site
