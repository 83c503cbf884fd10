"""Sites that several of these files share."""

from tests.sql.marts.cases.case import NOW, case, deliver, obs, vitals


def corrected(sites):
    """A potassium of 6.8 was corrected to 4.1. The run is checked and scored, but not published."""
    site = sites.new()
    results = obs("potassium", 6.8, -6, available_at=-5) + obs(
        "potassium", 4.1, -6, available_at=-2
    )
    deliver(site, [case("patient", vitals(), results)])
    site.run_steps(NOW, last="analyse")
    return site


def published(sites):
    site = sites.copy(corrected)
    site.run_steps(first="publish")
    return site
