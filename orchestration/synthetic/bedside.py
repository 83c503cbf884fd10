"""What nurses chart: rounds of vital signs, oxygen, and the assessment on admission."""

import numpy as np

from orchestration.synthetic.arrays import chance, changes, records, repeat_rows, subset, words
from orchestration.synthetic.charting import Notation, Quantity, Recorder
from orchestration.synthetic.clock import HOUR, lognormal_minutes
from orchestration.synthetic.cohort import Reason
from orchestration.synthetic.course import STEP, Care

_QUANTITIES = {
    "respiratory_rate": Quantity(Notation("respiratory_rate", "/min"), Notation("9279-1", "/min")),
    "heart_rate": Quantity(Notation("heart_rate", "/min"), Notation("PULSE")),
    "temperature": Quantity(Notation("temperature", "°C", 1), Notation("8310-5", "°F", 1, 1.8, 32)),
    "systolic_bp": Quantity(Notation("systolic_bp", "mmHg"), Notation("8480-6", "mmHg")),
    "diastolic_bp": Quantity(Notation("diastolic_bp", "mmHg"), Notation("8462-4", "mmHg")),
    "mean_arterial_pressure": Quantity(Notation("mean_arterial_pressure", "mmHg")),
    "spo2": Quantity(Notation("spo2", "%"), Notation("59408-5", "%")),
    "gcs": Quantity(Notation("gcs")),
    "fio2": Quantity(Notation("fio2", None, 2), Notation("3150-0", "%", 0, 100)),
    "oxygen_flow": Quantity(Notation("oxygen_flow", "L/min")),
    "frailty": Quantity(Notation("frailty")),
    "weight": Quantity(Notation("weight", "kg", 1), Notation("29463-7", "lb", 0, 1 / 0.45359237)),
    "height": Quantity(Notation("height", "cm")),
    "bmi": Quantity(Notation("bmi", "kg/m²", 1)),
    "comorbidity_count": Quantity(Notation("comorbidity_count")),
}
# The need at which each step of the oxygen ladder begins, its device, and its flow and FiO2.
_OXYGEN = (
    (-np.inf, "air", np.nan, np.nan),
    (1.35, "nasal_cannula", 2, np.nan),
    (1.75, "nasal_cannula", 4, np.nan),
    (2.1, "venturi", 8, 0.35),
    (2.4, "mask", 7, np.nan),
    (2.7, "non_rebreather", 15, np.nan),
    (3.1, "high_flow", 40, 0.7),
    (3.5, "cpap", 30, 0.8),
    (np.inf, "bipap", 10, 0.4),
    (np.inf, "ventilator", np.nan, 0.5),
    (np.inf, "ventilator", np.nan, 0.8),
)
_NEED, _DEVICE, _FLOW, _FIO2 = zip(*_OXYGEN, strict=True)
_HIGH_FLOW, _BIPAP, _VENTILATOR = map(_DEVICE.index, ("high_flow", "bipap", "ventilator"))
_ALERTNESS = ("alert", "baseline_confusion", "new_confusion", "voice", "pain", "unresponsive")
_GCS = np.array([15, 14, 14, 12, 8, 3])
_LONGEST_ROUND = 6


def draw_rounds(recorder: Recorder) -> np.recarray:
    """Draw the rounds: one on arrival, then every one to eight hours, more often when ill."""
    stays, steps, rng = recorder.simulation.stays, recorder.simulation.steps, recorder.rng
    arrival = changes(steps.stay)
    rate = np.where(steps.care >= Care.ICU, 3, 0.82 + 0.2 * steps.severity.clip(0))
    # Carrying the remainder from step to step keeps the gaps regular.
    due = np.diff(np.floor(np.cumsum(rate)), prepend=0).astype(np.int64)
    counts = np.maximum(due, arrival)
    step, position = repeat_rows(counts)
    first = arrival[step] & (position == 0)
    within = np.where(first, 0.2, 0.8) * rng.uniform(0.1, 1, len(step))
    stay, severity, care = steps.stay[step], steps.severity[step], steps.care[step]
    at = steps.at[step] + (STEP * (position + within) / counts[step]).astype(np.int64)

    need = severity * stays.lung_share[stay] + recorder.patient_effect(0.35)[stay]
    oxygen = np.searchsorted(_NEED, need) - 1
    oxygen[(oxygen >= _HIGH_FLOW) & stays.retains_co2[stay]] = _BIPAP
    oxygen = np.where(care == Care.VENTILATED, _VENTILATOR + (need > 3.3), oxygen)
    gas_chance = np.where(first, 0.2 + 0.2 * severity, 0.03 * (severity - 1) + 0.15 * (care > 0))
    rounds = records(
        stay=stay,
        at=at,
        first=first,
        severity=severity,
        care=care,
        need=need,
        oxygen=oxygen,
        blood_gas=chance(rng, gas_chance, len(at)),
    )
    return subset(rounds, at + _LONGEST_ROUND < stays.ended_at[stay])


def chart_vital_signs(recorder: Recorder, rounds: np.recarray) -> None:
    stays, rng = recorder.simulation.stays, recorder.rng
    stay, severity, size = rounds.stay.copy(), rounds.severity.copy(), len(rounds)

    def varied(between: float, within: float) -> np.ndarray:
        return recorder.patient_effect(between)[stay] + rng.normal(0, within, size)

    # The stress of arrival lifts the pulse and the pressure.
    stress = np.exp((stays.admitted_at[stay] - rounds.at) / (8 * HOUR))
    covid = stays.infected_at[stay] <= rounds.at
    systolic = (131 + 16 * stress - 6 * severity) * np.exp(varied(0.13, 0.1))
    diastolic = systolic * (0.565 + varied(0.04, 0.04)).clip(0.35, 0.8)
    fever = np.where(covid, 0.55 + 0.6 * stress, 0.2) * severity.clip(0, 1.6)
    target = np.where(stays.retains_co2[stay], 92, 97.6)
    signs = {
        "respiratory_rate": 16.5 * np.exp(0.165 * severity + varied(0.09, 0.1)),
        "heart_rate": (75 + 4 * stress + 7.5 * severity) * np.exp(varied(0.15, 0.1)),
        "temperature": 36.3
        + fever * np.exp(recorder.patient_effect(0.4).clip(max=0.6))[stay]
        + varied(0.3, 0.4),
        "systolic_bp": systolic,
        "diastolic_bp": diastolic,
        "spo2": (target - 1.7 * rounds.need.clip(0) + varied(0.9, 1.4)).clip(max=100),
    }
    drowsiness = severity + 0.35 * stays.vulnerability[stay] + varied(0.7, 0.3)
    level = np.searchsorted([2.7, 3.0, 3.7, 4.1], drowsiness)
    alertness = np.where(
        level > 0, level + 1, stays.dementia[stay] & (recorder.patient_effect(1) > 0.5)[stay]
    )
    alertness[rounds.care == Care.VENTILATED] = _ALERTNESS.index("unresponsive")
    icu = rounds.care >= Care.ICU
    one_by_one = chance(rng, 0.4, size)

    def taken(where: np.ndarray | bool) -> tuple[np.ndarray, np.ndarray]:
        """Return the rounds that include an item, and its time in each."""
        rows = np.flatnonzero(where & chance(rng, 0.997, size))
        return rows, rounds.at[rows] + one_by_one[rows] * rng.integers(0, _LONGEST_ROUND, len(rows))

    def chart_sign(name: str, values: np.ndarray, where: np.ndarray | bool = True) -> None:
        rows, at = taken(where)
        recorder.numbers(_QUANTITIES[name], stay[rows], at, values[rows])

    for name, values in signs.items():
        chart_sign(name, values)
    chart_sign("mean_arterial_pressure", (systolic + 2 * diastolic) / 3, icu)
    chart_sign("gcs", _GCS[alertness], icu | rounds.first | (level > 0))
    rows, at = taken(~icu)
    recorder.coded("alertness", stay[rows], at, words(_ALERTNESS, alertness[rows]))


def chart_oxygen(recorder: Recorder, rounds: np.recarray) -> None:
    """Chart oxygen when it changes and with each blood gas. Air on arrival may be omitted."""
    stays = recorder.simulation.stays
    omitted = rounds.first & (rounds.oxygen == 0) & chance(recorder.rng, 0.1, len(rounds))
    entries = subset(rounds, (changes(rounds.stay, rounds.oxygen) | rounds.blood_gas) & ~omitted)
    recorder.coded("oxygen_device", entries.stay, entries.at, words(_DEVICE, entries.oxygen))
    for name, settings in (("oxygen_flow", _FLOW), ("fio2", _FIO2)):
        values = np.array(settings)[entries.oxygen]
        known = ~np.isnan(values)
        recorder.numbers(_QUANTITIES[name], entries.stay[known], entries.at[known], values[known])
    scale_2 = stays.retains_co2[rounds.stay]
    rows = scale_2 | rounds.first
    recorder.coded(
        "spo2_scale", rounds.stay[rows], rounds.at[rows], words(["1", "2"], scale_2[rows])
    )


def chart_assessment(recorder: Recorder) -> None:
    stays, rng = recorder.simulation.stays, recorder.rng
    size = len(stays)
    at = stays.admitted_at + lognormal_minutes(rng, 2 * HOUR, 0.6, size)
    assessed = (at < stays.ended_at) & (stays.reason != Reason.CHILD)
    covid = stays.reason == Reason.COVID
    measured = chance(rng, 0.8, size)
    for name, values, where in (
        ("frailty", stays.frailty, (stays.age >= 65) & chance(rng, 0.88, size)),
        ("height", stays.height, measured),
        ("weight", stays.bmi * (stays.height / 100) ** 2, measured),
        ("bmi", stays.bmi, measured & chance(rng, 0.5, size)),
        (
            "comorbidity_count",
            np.bitwise_count(stays.comorbidities),
            covid & chance(rng, 0.7, size),
        ),
    ):
        stay = np.flatnonzero(assessed & where)
        recorder.numbers(_QUANTITIES[name], stay, at[stay], values[stay])
    stay = np.flatnonzero(assessed & covid & chance(rng, 0.6, size))
    feverish = chance(rng, 0.35 + 0.2 * stays.onset[stay], len(stay))
    recorder.coded("fever", stay, at[stay], words(["no", "yes"], feverish))
