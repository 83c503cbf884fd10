"""Seeded records that are awkward on purpose, and clinically meaningless.

Times lie on a coarse grid from each admission, so that many fall exactly on a window's edge or on
one another. Results come late, twice, corrected or cancelled, some in a second load.
"""

from collections import defaultdict
from datetime import datetime
from random import Random

from tests.sql.marts.reference import constants
from tests.sql.marts.reference.constants import DAY, HOUR, LABS, LEVELS, MEASURES, MINUTE

AS_OF = datetime(2025, 11, 5, 6)
USUAL = {
    "respiratory_rate": [8, 11.5, 16, 20.5, 24, 30],
    "spo2": [83, 87, 91.5, 93, 95, 97],
    "systolic_bp": [85, 100, 110.5, 140, 220],
    "diastolic_bp": [40, 60, 85, 105],
    "heart_rate": [40, 50.5, 90, 111, 131, 400],
    "temperature": [35, 36.05, 37, 38, 38.05, 39.1],
    "mean_arterial_pressure": [55, 70, 90],
    "gcs": [3, 8, 13, 14, 15, 15, 15],
    "frailty": [1, 5, 9],
    "weight": [50, 80, 130],
    "height": [150, 180],
    "bmi": [17, 31],
    "oxygen_flow": [0, 2, 2, 4, 4, 6.5, 8, 15],
    "fio2": [0.21, 0.28, 35, 0.5, 100],
    "pao2": [55, 90, 300],
    "sodium": [120, 135, 140, 152],
    "ph": [7.1, 7.33, 7.4, 7.44, 7.6],
    "creatinine": [60, 90, 120, 180, 360],
    "lymphocytes": [0, 0.5, 2],
    "urine_output": [0, 50, 400],
    "oxygen_device": [*LEVELS["oxygen_device"], "air", "air", "nasal_cannula", "nasal_cannula"],
    "alertness": [*LEVELS["alertness"], "alert", "alert", "alert"],
    "sars_cov_2": ["positive", "positive", "negative"],
}
ROUND = ("respiratory_rate", "spo2", "systolic_bp", "diastolic_bp", "heart_rate", "temperature")
PANELS = [
    ("neutrophils", "lymphocytes", "wcc", "platelets", "haemoglobin"),
    ("sodium", "potassium", "creatinine", "urea", "crp", "ldh"),
    ("il6", "il10"),
    ("ph", "ph", "pao2", "fio2", "lactate"),
]
OCCASIONAL = ("frailty", "weight", "height", "bmi", "spo2_scale", "fever", "mean_arterial_pressure")
CODES = [codes[-1] for codes in constants.COMORBIDITIES.values()] + ["U07.2", "N18", "F00.1"]
DOSES = {
    "Dexamethasone": [3, 6],
    "prednisolone": [15, 20],
    "Hydrocortisone": [50],
    "methylprednisolone": [1],
    "noradrenaline": [1],
    "Dobutamine": [1],
    "paracetamol": [1000],
}


class AwkwardHospital:
    def __init__(self, patients, seed, loads):
        self.random = Random(seed)
        self.loads = [defaultdict(list) for _ in range(loads)]
        self._results = 0
        self._measurements = set()
        for number in range(patients):
            self._patient(f"p{number}")

    def _add(self, table, load=0, **row):
        cells = {name: f"{v}Z" if isinstance(v, datetime) else v for name, v in row.items()}
        self.loads[load][table].append(cells)

    def _one(self, *choices):
        return self.random.choice(choices)

    def _chance(self, probability):
        return self.random.random() < probability

    def _patient(self, patient_id):
        self._add("patients", patient_id=patient_id, sex=self._one("male", "female", None))
        start = AS_OF - self._one(1, 2, 10, 50, 64, 101, 130, 180) * 3 * HOUR
        for number in range(self._one(1, 1, 2, 3)):
            end = start + self._one(1, 2, 10, 18, 26, 45, 110, 150) * 3 * HOUR
            outcome = self._one("alive", "alive", "died", "ecmo_transfer", None)
            if start <= AS_OF:
                ids = {"patient_id": patient_id, "admission_id": f"{patient_id}-{number}"}
                self._stay(ids, start, end, outcome)
            if outcome == "died":
                break
            start = end + self._one(0, 0, 3, 48, 120) * HOUR

    def _stay(self, ids, start, end, outcome):
        age = self._one(17, 18, *[70] * 8, None)
        self._add(
            "admissions", **ids, admitted_at=start, discharged_at=end, outcome=outcome, age=age
        )
        steps = int((min(end, AS_OF + DAY) - start) / (3 * HOUR))

        def times(per_day):
            count = int(per_day * (steps + 8) / 8 + self.random.random())
            return [start + self.random.randint(-2, steps) * 3 * HOUR for _ in range(count)]

        for at in [start + self._one(-24, 0, 24) * HOUR, *times(2)]:
            for concept in (*ROUND, self._one("alertness", "gcs"), self._one(*USUAL)):
                self._result(ids, concept, at + self._one(*[0] * 12, -31, -30, -5, 5, 30) * MINUTE)
        for at in times(self._one(0, 0.5, 2, 5)):
            for concept in self.random.sample(
                ["oxygen_device", "oxygen_flow", "fio2"], self._one(1, 1, 2)
            ):
                self._result(ids, concept, at + self._one(0, 0, 0, -5, 5, 20, 60) * MINUTE)
        for at in [start + self._one(-97, -96, 0, 96) * HOUR, *times(1.5)]:
            for concept in (*self._one(*PANELS), self._one(*LABS), self._one(*OCCASIONAL)):
                self._result(ids, concept, at)
        for days in self.random.sample([2, 3, 8, 30, 100, 365, 366], 2):
            for concept in ("creatinine", "weight"):
                self._result({"patient_id": ids["patient_id"]}, concept, start - days * DAY)
        for hours in self.random.sample([-337, -336, 0, 3, 96, 240, 243, 243, 270], 2):
            self._result(ids, "sars_cov_2", start + hours * HOUR)
        self._care(ids, times)

    def _care(self, ids, times):
        for at in times(0.8):
            code = self._one(*CODES, "U07.1", "B34.2")
            if self._is_first(ids["admission_id"], code):
                self._add("diagnoses", **ids, code=code, recorded_at=self._one(at, at, None))
        for at in sorted(set(times(0.3))):
            kind = self._one(*["invasive_ventilation", "renal_replacement"] * 4, "end_of_life_care")
            if self._is_first(ids["patient_id"], kind, at):
                self._add(
                    "interventions",
                    **ids,
                    kind=kind,
                    started_at=at,
                    ended_at=self._one(at + 6 * HOUR, at + DAY, None),
                )
        admission = {"admission_id": ids["admission_id"]}
        for at in sorted(set(times(0.4))):
            self._add(
                "ward_stays",
                **admission,
                ward="A",
                started_at=at,
                ended_at=at + 3 * HOUR,
                level_of_care=self._one("icu", "ward"),
            )
        drugs = self.random.sample(sorted(DOSES), 2)
        for at in sorted(set(times(1))):
            drug = self._one(*drugs)
            self._add(
                "medications",
                **admission,
                drug=drug,
                given_at=at,
                dose=self._one(*DOSES[drug]),
                unit="mg",
                route=self._one("iv", "iv", "oral", "topical"),
            )

    def _is_first(self, *key):
        is_first = key not in self._measurements
        self._measurements.add(key)
        return is_first

    def _value(self, concept):
        if concept in USUAL or concept in LEVELS:
            return self._one(*(USUAL.get(concept) or LEVELS[concept]))
        return round(MEASURES[concept][1] + self.random.uniform(1, 12), 2)

    def _result(self, ids, concept, at):
        self._results += 1
        specimen = self._one("arterial", "venous", None, "urine") if concept == "ph" else None
        # Rows that share a key must not disagree about their stay.
        has_id = self._chance(0.5) or not self._is_first(ids["patient_id"], concept, at)
        row = {
            **ids,
            "code": concept,
            "unit": MEASURES[concept][0] if concept in MEASURES else None,
            "specimen": specimen,
            "observed_at": at,
            "observation_id": f"r{self._results}" if has_id else None,
        }
        if self._chance(0.2):
            row["admission_id"] = None
        reported = at + self._one(0, 0, 0, 0, 0, 0, -1, 1, 3, 24, 75) * HOUR
        self._add("observations", **row, value=self._value(concept), available_at=reported)
        while self._chance(0.2):
            reported = max(reported, at) + self._one(0, 3, 24, 60, 120) * HOUR
            change = self._one(
                *[{"value": self._value(concept)}] * 4,
                {"value": "haemolysed"},
                {"value": None, "status": "cancelled"},
            )
            self._add("observations", self._one(0, -1), **row, **change, available_at=reported)
        if self._chance(0.02):
            self._add("observations", -1, **row, value=None, status="cancelled")
