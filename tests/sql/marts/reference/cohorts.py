"""Who is scored, when, and what became of them."""

from itertools import count

from tests.sql.marts.reference.constants import COVID_CODES, DAY, HOUR
from tests.sql.marts.reference.records import joined_stay


def plain(code):
    return (code or "").replace(".", "").strip().upper()


def diagnoses(patient, time):
    """(code, admission, when known) for each diagnosis that was known by `time`."""
    ends = {stay.id: stay.ended_at for stay in patient.stays}
    return [
        (plain(row["code"]), row["admission_id"], known_at)
        for row in patient.rows["diagnoses"]
        if (known_at := row["recorded_at"] or ends.get(row["admission_id"])) and known_at <= time
    ]


def positive_tests(stay, time):
    return [
        (fact.known_at, fact.at)
        for fact in stay.patient.known(time)
        if fact.value == "positive"
        and stay.admitted_at - 14 * DAY <= fact.at < (stay.ended_at or fact.at + DAY)
    ]


def covid_evidence(stay, time, codes=COVID_CODES):
    """(when known, when sampled) for the evidence in force at `time`, first reported first."""
    coded = [
        (known_at, known_at)
        for code, admission_id, known_at in diagnoses(stay.patient, time)
        if code.startswith(codes)
        and (admission_id or joined_stay(stay.patient, known_at)) == stay.id
    ]
    return sorted(positive_tests(stay, time) + coded)


def first_evidence(stay, time, codes=COVID_CODES):
    """The first evidence to be reported by `time`, even if it was withdrawn later."""
    moments = [
        fact.known_at
        for versions in stay.patient.versions.values()
        for _, fact in versions
        if fact.value == "positive" and fact.known_at <= time
    ]
    found = [evidence for at in [*moments, time] for evidence in covid_evidence(stay, at, codes)]
    return min(found, default=None)


def is_nosocomial(stay, time):
    evidence = first_evidence(stay, time)
    return bool(evidence) and evidence[1] - stay.admitted_at > 240 * HOUR


def has_covid(stay, time):
    earlier = [other for other in stay.patient.stays if other.admitted_at < stay.admitted_at]
    return bool(covid_evidence(stay, time)) and not any(
        covid_evidence(other, time) for other in earlier
    )


def interventions(stay, kind):
    return [
        row
        for row in stay.patient.rows["interventions"]
        if row["kind"] == kind
        and (row["admission_id"] or joined_stay(stay.patient, row["started_at"])) == stay.id
    ]


def end_of_life_at(stay, time):
    starts = [row["started_at"] for row in interventions(stay, "end_of_life_care")]
    return min((start for start in starts if start <= time), default=None)


def is_on_end_of_life_care(stay, time):
    return any(
        row["started_at"] <= time and not (row["ended_at"] and row["ended_at"] <= time)
        for row in interventions(stay, "end_of_life_care")
    )


def is_eligible(stay, time, population):
    return (
        (stay.age is None or stay.age >= 18)
        and time >= stay.admitted_at + 6 * HOUR
        and not is_on_end_of_life_care(stay, time)
        and (population == "all_adults" or has_covid(stay, time))
    )


def landmarks(stay, as_of, population):
    """(number, time) for each landmark."""
    start = stay.admitted_at + 6 * HOUR
    if population == "covid" and is_nosocomial(stay, stay.last_moment(as_of)):
        start = first_evidence(stay, as_of)[0]
    stop = stay.ended_at or stay.last_entry(as_of) + 14 * DAY
    for number in count():
        time = start + number * DAY
        if time > as_of or time >= stop:
            return
        if is_eligible(stay, time, population):
            yield number, time


def outcome(stay, time, as_of):
    stay = stay.last_of_spell()
    hours = stay.ended_at and (stay.ended_at - time) / HOUR
    event = hours_48h = None
    if time + 48 * HOUR <= as_of:
        event, hours_48h = "censored", 48
        if hours and hours <= 48:
            names = {"died": "death", "alive": "discharge", "ecmo_transfer": "ecmo_transfer"}
            event, hours_48h = names.get(stay.outcome), hours
    return {
        "outcome": stay.outcome,
        "hours_to_end": hours,
        "event_48h": event,
        "hours_48h": hours_48h,
    }
