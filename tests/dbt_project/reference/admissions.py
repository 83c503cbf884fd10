"""The inputs of the admission scores and of the day-4 model."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from statistics import mean, median

from tests.dbt_project.reference import cohorts
from tests.dbt_project.reference.constants import DAY, HOUR
from tests.dbt_project.reference.news2 import NO_SET, Chart
from tests.dbt_project.reference.records import series

FIRST_BLOODS = ("albumin", "creatinine", "haemoglobin", "potassium", "sodium", "urea", "wcc", "crp")
TRAJECTORIES = ("ldh", "crp", "platelets", "creatinine", "lymphocytes")


def admission_features(stay, as_of, zone):
    time = stay.ended_at or as_of
    facts, start = stay.known(time), stay.admitted_at
    sets = Chart(facts).sets(start - DAY, start + DAY)
    early = [fact for fact in facts if abs(fact.at - start) <= 96 * HOUR]
    firsts = {name: next(iter(series(early, name)), None) for name in FIRST_BLOODS}
    stage = firsts["creatinine"] and _aki_stage(firsts["creatinine"], stay.patient.known(time))
    evidence = cohorts.covid_evidence(stay, time, codes=("U071",))
    return {
        "ended_at": stay.ended_at,
        "outcome": stay.outcome,
        "age": stay.age,
        "is_nosocomial": cohorts.is_nosocomial(stay, as_of),
        "covid_confirmed": bool(cohorts.positive_tests(stay, as_of)),
        "end_of_life_at": cohorts.end_of_life_at(stay, as_of),
        "covid_19": any(known_at <= start + 96 * HOUR for known_at, _ in evidence),
        **(sets[0] if sets else NO_SET),
        **{f"first_{name}": fact and fact.value for name, fact in firsts.items()},
        "aki_stage": firsts["creatinine"] and (stage or 0),
        "aki_no_baseline": bool(firsts["creatinine"]) and stage is None,
        "fever": _fever(stay, as_of, zone),
    }


def _aki_stage(index, facts):
    earlier = [(index.at - f.at, f.value) for f in series(facts, "creatinine") if f.at < index.at]
    week = [value for age, value in earlier if age < 8 * DAY]
    year = [value for age, value in earlier if 8 * DAY <= age <= 365 * DAY]
    baselines = ([min(week)] if week else []) + ([median(year)] if year else [])
    if not baselines:
        return None
    ratio = round(index.value / min(baselines), 9)
    if ratio >= 3 or (ratio >= 1.5 and index.value > 354):
        return 3
    if ratio >= 2:
        return 2
    rose = any(index.value - value > 26 for age, value in earlier if age <= 48 * HOUR)
    return int(ratio >= 1.5 or rose)


def _day(stay, time, zone):
    first, this = (at.replace(tzinfo=UTC).astimezone(zone).date() for at in (stay.admitted_at, time))
    return (this - first).days


def end_of_day_4(stay, zone):
    day_5 = stay.admitted_at.replace(tzinfo=UTC).astimezone(zone).date() + timedelta(days=5)
    return datetime.combine(day_5, datetime.min.time(), zone).astimezone(UTC).replace(tzinfo=None)


def _known_on_day_4(stay, as_of, zone):
    return stay.known(min(as_of, end_of_day_4(stay, zone)))


def _fever(stay, as_of, zone):
    facts = [fact for fact in _known_on_day_4(stay, as_of, zone) if _day(stay, fact.at, zone) == 0]
    signs = [fact.value > 38 for fact in series(facts, "temperature")[:1]]
    signs += [fact.value == "yes" for fact in series(facts, "fever")]
    return any(signs) if signs else None


def trajectories(stay, as_of, zone):
    """The mean of each test on each of days 0 to 4."""
    values, facts = defaultdict(list), _known_on_day_4(stay, as_of, zone)
    for concept in TRAJECTORIES:
        for fact in series(facts, concept):
            if 0 <= (day := _day(stay, fact.at, zone)) <= 4:
                values[concept, day].append(fact.value)
    return {key: mean(day_values) for key, day_values in values.items()}
