"""The inputs of the admission scores and of the day-4 model."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from statistics import mean, median

from tests.sql.marts.reference import cohorts
from tests.sql.marts.reference.constants import DAY, HOUR
from tests.sql.marts.reference.news2 import NO_SET, NUMBERS, Chart, nearest
from tests.sql.marts.reference.oxygen import in_force, oxygen_states
from tests.sql.marts.reference.records import each, series

FIRST_BLOODS = ("albumin", "creatinine", "haemoglobin", "potassium", "sodium", "urea", "wcc")
TRAJECTORIES = ("ldh", "crp", "platelets", "creatinine", "lymphocytes")


def admission_features(stay, as_of, zone):
    time = stay.last_moment(as_of)
    return {
        "ended_at": stay.ended_at,
        "spell_ended_at": stay.last_of_spell().ended_at,
        "outcome": stay.last_of_spell().outcome,
        "age": stay.age,
        "is_nosocomial": cohorts.is_nosocomial(stay, time),
        "covid_confirmed": bool(cohorts.positive_tests(stay, time)),
        "end_of_life_at": cohorts.end_of_life_at(stay, as_of),
        "first_crp": _first_value(stay, time, "crp"),
        "fever": _fever(stay, as_of, zone),
        **carm_nb_inputs(stay, time),
        **isaric_inputs(stay, time),
    }


def index_set(stay, time):
    sets = Chart(stay.known(time)).sets(stay.admitted_at - DAY, stay.admitted_at + DAY)
    return sets[0] if sets else NO_SET


def carm_n_inputs(stay, time):
    first = cohorts.first_evidence(stay, time, ("U071",))
    stands = bool(cohorts.covid_evidence(stay, time, ("U071",)))
    has_covid = stands and first[0] <= stay.admitted_at + 96 * HOUR
    return index_set(stay, time) | _index_values(stay, time) | {"covid_19": has_covid}


def _index_values(stay, time):
    whole, admitted_at = index_set(stay, time), stay.admitted_at
    items = {name.removeprefix("set_"): value for name, value in whole.items()}
    if is_partial := whole["news2"] is None:
        items = Chart(stay.known(time)).separate_items(
            admitted_at - DAY,
            admitted_at + DAY,
            min,
            lambda facts: nearest(facts, admitted_at, 999 * DAY),
        )
    names = (*NUMBERS, "diastolic_bp", "alertness", "on_oxygen", "spo2_scale", "news2")
    values = {f"index_{name}": items and items[name] for name in names}
    return values | {"index_is_partial": is_partial}


def day_4_news2(stay, as_of, zone):
    time = end_of_day_4(stay, zone)
    items = stay.holds(time) and time <= as_of and Chart(stay.known(time)).at_least(time)
    return items["news2"] if items else None


def carm_nb_inputs(stay, time):
    creatinine = _first(stay, time, "creatinine")
    stage = creatinine and _aki_stage(creatinine, stay.patient.known(time))
    return carm_n_inputs(stay, time) | {
        **{f"first_{name}": _first_value(stay, time, name) for name in FIRST_BLOODS},
        "aki_stage": creatinine and (stage or 0),
        "aki_no_baseline": creatinine and stage is None,
    }


def isaric_inputs(stay, time):
    """The measured items of 4C."""
    facts = stay.known(time)
    oxygen = oxygen_states(facts)
    saturations = [
        (in_force(oxygen, fact.at).is_on, fact.at, fact.value)
        for fact in series(facts, "spo2")
        if abs(fact.at - stay.admitted_at) <= DAY
    ]
    on_oxygen, _, spo2 = min(saturations, default=(None, None, None))
    alertness = _first_value(stay, time, "alertness", DAY)
    items = {
        "isaric_respiratory_rate": _first_value(stay, time, "respiratory_rate", DAY),
        "isaric_spo2": spo2,
        "isaric_spo2_on_oxygen": on_oxygen,
        "isaric_gcs": _first_value(stay, time, "gcs", DAY)
        or (alertness and (15 if alertness == "alert" else 14)),
        "isaric_urea": _first_value(stay, time, "urea"),
        "isaric_crp": _first_value(stay, time, "crp"),
    }
    return items if cohorts.covid_evidence(stay, time) else dict.fromkeys(items)


def _first(stay, time, concept, within=96 * HOUR):
    facts = series(stay.known(time), concept)
    return next((fact for fact in facts if abs(fact.at - stay.admitted_at) <= within), None)


def _first_value(*arguments):
    return (fact := _first(*arguments)) and fact.value


def _aki_stage(index, facts):
    earlier = [(index.at - f.at, f.value) for f in each(facts, "creatinine") if f.at < index.at]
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
    first, this = (
        at.replace(tzinfo=UTC).astimezone(zone).date() for at in (stay.admitted_at, time)
    )
    return (this - first).days


def end_of_day_4(stay, zone):
    day_5 = stay.admitted_at.replace(tzinfo=UTC).astimezone(zone).date() + timedelta(days=5)
    return datetime.combine(day_5, datetime.min.time(), zone).astimezone(UTC).replace(tzinfo=None)


def _known_on_day_4(stay, as_of, zone):
    return stay.known(min(stay.last_moment(as_of), end_of_day_4(stay, zone)))


def _fever(stay, as_of, zone):
    facts = _known_on_day_4(stay, as_of, zone)
    temperatures = [fact for fact in series(facts, "temperature") if _day(stay, fact.at, zone) == 0]
    signs = [fact.value > 38 for fact in temperatures[:1]]
    signs += [fact.value == "yes" for fact in series(facts, "fever")[:1]]
    return any(signs) if signs else None


def trajectories(stay, as_of, zone):
    """The mean of each test on each of days 0 to 4."""
    values, facts = defaultdict(list), _known_on_day_4(stay, as_of, zone)
    for concept in TRAJECTORIES:
        for fact in each(facts, concept):
            if 0 <= (day := _day(stay, fact.at, zone)) <= 4:
                values[concept, day].append(fact.value)
    return {key: mean(day_values) for key, day_values in values.items()}
