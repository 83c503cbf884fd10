"""A plain ward of well-observed patients, for tests about the pipeline and not the values."""

from datetime import datetime, timedelta

FIRST_DAY = datetime(2025, 3, 1, 7)
NORMAL = {
    "respiratory_rate": 16,
    "heart_rate": 78,
    "spo2": 96,
    "systolic_bp": 128,
    "diastolic_bp": 78,
    "temperature": 36.8,
    "alertness": "alert",
    "oxygen_device": "air",
}
INPATIENTS = [f"a{number}" for number in range(30)]


def day(number, hours=0):
    """07:00 on a day of the story."""
    return FIRST_DAY + timedelta(days=number, hours=hours)


def admission(name, **changes):
    admitted = {"admitted_at": day(0, -3), "age": 54}
    return {"admission_id": name, "patient_id": f"patient-{name}", **admitted, **changes}


def observation(name, code, value, at, **more):
    ids = {"admission_id": name, "patient_id": f"patient-{name}"}
    return {**ids, "code": code, "value": value, "observed_at": at, **more}


def rounds(first_day, last_day, names=INPATIENTS, values=NORMAL):
    """Vital signs at 18:00 and 06:00, up to the morning of each of these days."""
    return [
        observation(name, code, value, day(number, hours))
        for name in names
        for number in range(first_day, last_day + 1)
        for hours in (-13, -1)
        for code, value in values.items()
    ]


def open_ward(site, last_day):
    site.deliver(
        patients=[{"patient_id": f"patient-{name}", "sex": "female"} for name in INPATIENTS],
        admissions=[admission(name) for name in INPATIENTS],
        observations=rounds(0, last_day),
    )
