"""An input folder as plain Python, and what it said about a patient at any moment."""

import csv
import gzip
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from statistics import mean
from zoneinfo import ZoneInfo

from tests.sql.marts.reference.constants import (
    FACTORS,
    HOUR,
    LEVELS,
    LOINC_CONCEPTS,
    LOINC_SPECIMENS,
    MEASURES,
)

UNREADABLE = "unreadable"
OXYGEN = ("oxygen_device", "oxygen_flow", "fio2")
KEYS = {
    "patients": ("patient_id",),
    "admissions": ("admission_id",),
    "ward_stays": ("admission_id", "started_at"),
    "diagnoses": ("patient_id", "admission_id", "code"),
    "medications": ("admission_id", "drug", "route", "given_at"),
    "interventions": ("patient_id", "kind", "started_at"),
}


@dataclass(frozen=True)
class Fact:
    concept: str
    specimen: str
    at: datetime
    value: float | str | None
    known_at: datetime
    admission_id: str | None = None
    is_cancelled: bool = False


@dataclass
class Patient:
    sex: str | None = None
    birth_date: str | None = None
    stays: list = field(default_factory=list)
    rows: dict = field(default_factory=lambda: defaultdict(list))
    versions: dict = field(default_factory=lambda: defaultdict(list))
    systolic: dict = field(default_factory=lambda: defaultdict(set))
    _answers: dict = field(default_factory=dict)

    def known(self, time):
        """The observations in force at `time`, oldest first."""
        facts = self._in_force(time)
        return [fact for fact in facts if not self._is_above_systolic(fact)]

    def _in_force(self, time):
        if time not in self._answers:
            facts = [_version_at(time, versions) for versions in self.versions.values()]
            self._answers[time] = sorted(filter(None, facts), key=lambda fact: fact.at)
        return self._answers[time]

    def _is_above_systolic(self, fact):
        if fact.concept != "diastolic_bp":
            return False
        rivals = [_version_at(fact.known_at, self.versions[key]) for key in self.systolic[fact.at]]
        return fact.value > max((r.value for r in rivals if r and r.at == fact.at), default=1000)


def _version_at(time, versions):
    seen = [((fact.known_at, load), fact) for load, fact in versions if fact.known_at <= time]
    newest = max((order for order, _ in seen), default=None)
    rivals = [fact for order, fact in seen if order == newest]
    differing = {fact.value: fact for fact in rivals if fact.value is not None}
    if differing and not any(fact.is_cancelled for fact in rivals):
        return combined(list(differing.values()))
    return None


@dataclass
class Stay:
    id: str
    patient: Patient
    admitted_at: datetime
    ended_at: datetime | None
    outcome: str | None
    age: float | None
    row: dict

    def holds(self, time):
        return self.admitted_at <= time and (self.ended_at is None or time < self.ended_at)

    def last_moment(self, as_of):
        return self.ended_at - timedelta(seconds=1) if self.ended_at else as_of

    def rows(self, table):
        return [row for row in self.patient.rows[table] if row["admission_id"] == self.id]

    def known(self, time):
        """Its own observations, and those that last from the spell's earlier stays."""
        earlier = [stay.id for stay in self.spell_so_far()]
        return [
            fact
            for fact in self.patient.known(time)
            if fact.admission_id == self.id
            or (fact.admission_id in earlier and fact.concept in (*OXYGEN, "spo2_scale"))
        ]

    def spell(self):
        """The stays that touch this one, or touch one that does, in order."""
        spells = []
        for stay in sorted(self.patient.stays, key=lambda stay: stay.admitted_at):
            ends = [each.ended_at or datetime.max for each in spells[-1]] if spells else []
            if not ends or stay.admitted_at - 2 * HOUR > max(ends):
                spells.append([])
            spells[-1].append(stay)
        return next(spell for spell in spells if self.id in [stay.id for stay in spell])

    def spell_so_far(self):
        return [stay for stay in self.spell() if stay.admitted_at <= self.admitted_at]

    def last_of_spell(self):
        return self if self.outcome == "ecmo_transfer" else self.spell()[-1]

    def last_entry(self, as_of):
        times = [
            fact.known_at
            for versions in self.patient.versions.values()
            for _, fact in versions
            if fact.admission_id == self.id
        ]
        for table in ("diagnoses", "interventions", "ward_stays", "medications"):
            times += [
                r["recorded_at"] or r["started_at"] or r["given_at"] for r in self.rows(table)
            ]
        return max(time for time in (self.admitted_at, *times) if time and time <= as_of)


def combined(facts):
    facts = [fact for fact in facts if fact.value != UNREADABLE] or facts[:1]
    first = facts[0]
    if len(facts) == 1:
        return first
    values = [fact.value for fact in facts]
    levels = LEVELS.get(first.concept)
    value = max(values, key=levels.index) if levels else mean(values)
    return replace(first, value=round(value, 9) if not levels else value)


def each(facts, concept):
    return [fact for fact in facts if fact.concept == concept]


def series(facts, concept):
    """One fact for each time at which the concept was observed, oldest first."""
    by_time = defaultdict(list)
    for fact in each(facts, concept):
        by_time[fact.at].append(fact)
    return [combined(by_time[at]) for at in sorted(by_time)]


def read_stays(folder, zone, as_of):
    """Every stay that began by `as_of`. Observation files are loads, in the order of names."""
    zone = ZoneInfo(zone)
    patients, stays = defaultdict(Patient), {}
    tables = {
        table: {tuple(row[name] for name in key): row for _, row in _rows(folder, table, zone)}
        for table, key in KEYS.items()
    }
    for row in tables.pop("patients").values():
        patient = patients[row["patient_id"]]
        patient.sex, patient.birth_date = row["sex"], row["birth_date"]
    for row in tables.pop("admissions").values():
        if row["status"] != "cancelled" and row["admitted_at"] <= as_of:
            stay = stays[row["admission_id"]] = _stay(row, patients[row["patient_id"]], as_of, zone)
            stay.patient.stays.append(stay)
    for table, rows in tables.items():
        for row in rows.values():
            stay = stays.get(row["admission_id"])
            if row["status"] != "cancelled":
                (stay.patient if stay else patients[row["patient_id"]]).rows[table].append(row)
    site_codes = {row["code"]: row for _, row in _rows(folder.parent, "codes", zone)}
    for load, row in _rows(folder, "observations", zone):
        if local := site_codes.get(row["code"]):
            row |= {name: row[name] or local[name] for name in ("unit", "specimen")}
            row["code"] = local["concept"]
        row["specimen"] = row["specimen"] or LOINC_SPECIMENS.get(row["code"], "blood")
        row["code"] = LOINC_CONCEPTS.get(row["code"], row["code"])
        _add_observation(patients[row["patient_id"]], load, row)
    return list(stays.values())


def _rows(folder, table, zone):
    for load, path in enumerate(sorted(folder.glob(f"{table}*"))):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            for cells in csv.DictReader(file):
                row = {name: _cell(name, text, zone) for name, text in cells.items() if text}
                yield load, defaultdict(lambda: None, row)


def _cell(name, text, zone):
    if not name.endswith("_at"):
        return text
    time = datetime.fromisoformat(text)
    readings = (time.replace(tzinfo=time.tzinfo or zone, fold=fold) for fold in (0, 1))
    return max(reading.astimezone(UTC) for reading in readings).replace(tzinfo=None)


def _stay(row, patient, as_of, zone):
    ended_at, outcome = row["discharged_at"], row["outcome"] or "unknown"
    if row["died_at"] and (not ended_at or row["died_at"] <= ended_at):
        ended_at, outcome = row["died_at"], "died"
    if not ended_at or ended_at > as_of:
        ended_at = outcome = None
    age = row["age"] and float(row["age"])
    if patient.birth_date:
        born = datetime.fromisoformat(patient.birth_date)
        day = row["admitted_at"].replace(tzinfo=UTC).astimezone(zone)
        age = day.year - born.year - ((day.month, day.day) < (born.month, born.day))
    return Stay(row["admission_id"], patient, row["admitted_at"], ended_at, outcome, age, row)


def _add_observation(patient, load, row):
    specimen, at = row["specimen"], row["observed_at"]
    if specimen not in ("blood", "arterial", "venous", "capillary"):
        return
    concept = "urea" if row["code"] == "urea_nitrogen" else row["code"]
    key = row["observation_id"] or (concept, specimen, at)
    versions, is_cancelled = patient.versions[key], row["status"] == "cancelled"
    value = None if is_cancelled else _value(concept, row)
    if value is None and concept in OXYGEN and row["value"] and not is_cancelled:
        value = UNREADABLE
    if is_cancelled and not row["available_at"]:
        versions.clear()
    if concept == "systolic_bp":
        patient.systolic[at].add(key)
    known_at = max(at, row["available_at"] or at)
    admission_id = row["admission_id"] or joined_stay(patient, at)
    versions.append(
        (load, Fact(concept, specimen, at, value, known_at, admission_id, is_cancelled))
    )


def joined_stay(patient, at):
    stays = sorted(patient.stays, key=lambda stay: stay.admitted_at)
    in_progress = [stay for stay in stays if stay.holds(at)]
    coming = [stay for stay in stays if at < stay.admitted_at <= at + 96 * HOUR]
    return next((stay.id for stay in in_progress[::-1] + coming), None)


def _value(concept, row):
    if concept in LEVELS:
        return row["value"] if row["value"] in LEVELS[concept] else None
    try:
        value = float(row["value"].lstrip("<>"))
    except (ValueError, AttributeError):
        return None
    unit, lowest, highest = MEASURES[concept]
    if row["unit"] == "°F":
        value = (value - 32) / 1.8
    elif (row["unit"] or "") != unit:
        value *= FACTORS[row["code"], row["unit"]]
    elif concept == "fio2" and value > 1:
        value /= 100
    value = round(value, 6)
    if not lowest <= value <= highest:
        return None
    return max(value, 0.21) if concept == "fio2" else value
