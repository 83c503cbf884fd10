"""NEWS2 (Royal College of Physicians), the NHS England AKI stage and 4C (Knight et al.)."""

from tests.sql.marts.cases.case import at, case, chart, diagnosis, obs, row, stay, vitals

OXYGEN = {"oxygen_device": "nasal_cannula", "oxygen_flow": 2}
AIR = {"oxygen_device": "air"}
SCALE_2 = {83: 3, 84: 2, 85: 2, 86: 1, 87: 1, 88: 0, 89: 0, 92: 0}
NEWS2_POINTS = [
    (
        "respiratory_rate",
        {},
        {8: 3, 8.5: 1, 9: 1, 11: 1, 12: 0, 20: 0, 20.5: 2, 21: 2, 24: 2, 25: 3},
    ),
    ("spo2", {}, {89: 3, 91: 3, 92: 2, 93: 2, 94: 1, 95: 1, 96: 0}),
    ("spo2", {"spo2_scale": 2, **AIR}, SCALE_2 | {93: 0, 97: 0, 100: 0}),
    ("spo2", {"spo2_scale": 2, **OXYGEN}, SCALE_2 | {93: 1, 94: 1, 95: 2, 96: 2, 97: 3}),
    ("systolic_bp", {}, {90: 3, 91: 2, 100: 2, 101: 1, 110: 1, 111: 0, 219: 0, 220: 3}),
    ("heart_rate", {}, {40: 3, 41: 1, 50: 1, 51: 0, 90: 0, 91: 1, 110: 1, 111: 2, 130: 2, 131: 3}),
    ("temperature", {}, {35: 3, 35.05: 1, 35.1: 1, 36: 1, 36.1: 0, 38: 0, 38.04: 0, 38.05: 1}),
    ("temperature", {}, {38.1: 1, 39: 1, 39.1: 2}),
    ("alertness", {}, {"alert": 0, "baseline_confusion": 0, "new_confusion": 3, "voice": 3}),
    ("alertness", {}, {"pain": 3, "unresponsive": 3}),
]
NEWS2 = [
    case(
        f"NEWS2 {item} {value} {setting.get('oxygen_device', 'scale 1')}",
        vitals(**{item: value}, **setting),
        now={f"{item}_points": points},
        news2={"points": points + 2 * ("oxygen_flow" in setting)},
    )
    for item, setting, table in NEWS2_POINTS
    for value, points in table.items()
] + [
    case(f"NEWS2 total {points}", vitals(**values), news2={"points": points, "band": band})
    for points, band, values in [
        (0, "low", {}),
        (3, "low-medium", {"respiratory_rate": 25}),
        (4, "low", {"respiratory_rate": 22, "spo2": 93}),
        (5, "medium", {"spo2_scale": 2, **OXYGEN}),
        (7, "high", {"respiratory_rate": 22, "spo2": 93, "heart_rate": 95, **OXYGEN}),
    ]
]


def _without(item, hours=-1):
    return [entry for entry in vitals(hours) if entry[1]["code"] != item]


SETS = [
    *(
        case(
            f"GCS {gcs} as alertness",
            _without("alertness"),
            obs("gcs", gcs),
            now={"set_alertness": level},
        )
        for gcs, level in {
            15: "alert",
            14: "new_confusion",
            13: "voice",
            9: "voice",
            8: "pain",
            7: "pain",
            6: "unresponsive",
        }.items()
    ),
    case("item 30 minutes off", _without("spo2"), obs("spo2", 97, -1.5), news2={"points": 0}),
    case(
        "item 33 minutes off",
        _without("spo2"),
        obs("spo2", 97, -1.55),
        news2={"points": None, "status": "missing_inputs"},
    ),
    case(
        "equally near items",
        _without("spo2"),
        obs("spo2", 90, -1.25),
        obs("spo2", 99, -0.75),
        now={"set_spo2": 90},
    ),
    case("set 12 hours old", stay(admitted_at=-20), vitals(-12), now={"news2_at": at(-12)}),
    case("set 13 hours old", stay(admitted_at=-20), vitals(-13), now={"news2": None}),
    case(
        "later pulse of 140",
        vitals(-3),
        obs("heart_rate", 140),
        now={"news2": 0, "news2_later_alert": "pulse"},
    ),
    case(
        "later SpO2 back on scale 1",
        vitals(-3, spo2_scale=2),
        chart(spo2_scale=1, spo2=89),
        now={"news2_later_alert": "SpO2"},
    ),
    case(
        "device before the set and its flow after",
        obs("oxygen_device", "air", -1.2),
        obs("oxygen_device", "mask", -1.1),
        vitals(),
        obs("oxygen_flow", 5, -0.6),
        now={"set_on_oxygen": 1, "set_oxygen_flow": 5},
        admission={"news2_time": at(-0.6)},
    ),
]

MONTH = 30 * 24
AKI = [
    case(
        f"AKI {creatinine} after {'+'.join(f'{v} at {h} h' for h, v in earlier.items())}",
        obs("creatinine", creatinine, -1),
        # Sent under another admission's id, so that none is this stay's first.
        *(obs("creatinine", v, -1 - h, admission_id="elsewhere") for h, v in earlier.items()),
        admission={
            "aki_stage": stage or 0,
            "aki_no_baseline": stage is None,
            "aki_repeat_suggested": earlier == {49: 100},
        },
    )
    for earlier, stages in [
        ({MONTH: 100}, {149: 0, 150: 1, 199: 1, 200: 2, 299: 2, 300: 3}),
        ({24: 100}, {126: 0, 127: 1}),
        ({48: 100}, {127: 1}),
        ({49: 100}, {127: 0}),
        ({MONTH: 230}, {354: 1, 355: 3}),
        ({MONTH: 380}, {400: 0}),
        ({24: 360}, {400: 1}),
        ({72: 150, 2 * MONTH: 70, 3 * MONTH: 80, 4 * MONTH: 120}, {160: 2}),
        ({365 * 24: 100}, {300: 3}),
        ({366 * 24: 100}, {300: None}),
    ]
    for creatinine, stage in stages.items()
]


def _covid_patient(age=40, sex="female", **values):
    usual = {
        "comorbidity_count": 0,
        "respiratory_rate": 16,
        "spo2": 97,
        "gcs": 15,
        "urea": 5,
        "crp": 10,
    }
    charted = {name: value for name, value in (usual | AIR | values).items() if value is not None}
    return stay(age=age) + row("patients", sex=sex) + chart(-7, sars_cov_2="positive", **charted)


ISARIC_POINTS = {
    "age": {49: 0, 50: 2, 59: 2, 60: 4, 69: 4, 70: 6, 79: 6, 80: 7},
    "sex": {"female": 0, "male": 1},
    "comorbidity_count": {0: 0, 1: 1, 2: 2, 5: 2},
    "respiratory_rate": {19: 0, 20: 1, 29: 1, 30: 2},
    "spo2": {91: 2, 92: 0},
    "gcs": {14: 2, 15: 0},
    "urea": {6.9: 0, 7: 1, 14: 1, 14.1: 3},
    "crp": {49.9: 0, 50: 1, 99.9: 1, 100: 2},
}
# The test patients of the consortium's calculator, jamesscottbrown/deterioration-calculator.
ISARIC_COLUMNS = (
    "age",
    "sex",
    "comorbidity_count",
    "respiratory_rate",
    "spo2",
    "oxygen_device",
    "gcs",
    "urea",
    "crp",
)
ISARIC_PATIENTS = [
    ((41, "male", 0, 21, 98, "air", 15, 5, 31), 2, "low"),
    ((36, "male", 0, 18, 95, "air", 15, 3, 68), 2, "low"),
    ((77, "female", 1, 36, 99, "air", 15, 6, 12), 9, "high"),
    ((84, "female", 1, 17, 92, "air", 14, 6, 25), 10, "high"),
    ((70, "male", 0, 22, 93, "air", 15, 6, 104), 10, "high"),
    ((60, "female", 2, 24, 96, "air", 14, 18, 42), 12, "high"),
    ((76, "male", 2, 30, 91, "mask", 15, 5, 70), 14, "high"),
    ((56, "male", 0, 26, 95, "mask", 15, 9, 120), 7, "intermediate"),
    ((88, "female", 2, 24, 86, "mask", 15, 6, 160), 14, "high"),
    ((80, "male", 2, 28, 91, "mask", 15, 13, 118), 16, "very high"),
]
ISARIC = [
    *(
        case(f"4C {item} {value}", _covid_patient(**{item: value}), isaric_4c={"points": points})
        for item, table in ISARIC_POINTS.items()
        for value, points in table.items()
    ),
    *(
        case(
            f"4C test patient {number}",
            _covid_patient(**dict(zip(ISARIC_COLUMNS, values, strict=True))),
            isaric_4c={"points": points, "band": band},
            admission={"isaric_spo2_on_oxygen": "mask" in values},
        )
        for number, (values, points, band) in enumerate(ISARIC_PATIENTS, 1)
    ),
    case(
        "4C comorbidities from diagnoses",
        _covid_patient(comorbidity_count=None),
        *map(diagnosis, ["I50.9", "I25.1", "J45", "I10"]),
        admission={"isaric_comorbidities": 1, "isaric_comorbidities_approximate": 1},
    ),
    case(
        "4C with no comorbidities known",
        _covid_patient(comorbidity_count=None),
        isaric_4c={"status": "missing_inputs", "points": None},
    ),
    case(
        "4C prefers SpO2 on air",
        _covid_patient(spo2=96, oxygen_device="mask"),
        chart(-5, spo2=88, **AIR),
        isaric_4c={"points": 2, "prediction_time": at(-5)},
    ),
]

CASES = NEWS2 + SETS + AKI + ISARIC
