"""Words and codes as hospitals write them."""

from tests.sql.marts.cases.case import case, chart, diagnosis, dose, obs, stay

WORDS_CSV = """subject,word,meaning
status,Freigegeben,stands
observation_status,R,not done
outcome,死亡,died
alertness,somnolent,voice
specimen,Vollblut,blood
unit,mmol je Liter,mmol/L
unit,mikromol/l,umol/l
drug,Fortecortin,dexamethasone
route,ZVK,intravenous
"""
CODES_CSV = """code,concept,unit,specimen,unit_override,specimen_override,value_map
AVPU,alertness,,,,,0=alert | 1=voice | =pain
CREA,creatinine,mg/dL,,,,
CRPX,crp,,,mg/dL,,
GAS,ph,,,,venous,
URINE,sodium,,urine,,,
"""
PULSE = {"heart_rate": 80.0}

CASES = [
    *(
        case(f"status {word} stands", obs("heart_rate", 80, status=word), stored=PULSE)
        for word in ("final", "F", "Corrected.", "FREIGEGEBEN")
    ),
    *(
        case(
            f"status {word} withdraws",
            obs("heart_rate", 80, observation_id=word),
            obs("heart_rate", 80, observation_id=word, status=word),
            stored={},
        )
        for word in ("entered-in-error", "Entered In Error", "deleted", "W", "canceled")
    ),
    case(
        "a pending row leaves its result alone",
        obs("heart_rate", 80, status="final"),
        obs("heart_rate", None, status="pending"),
        stored=PULSE,
    ),
    case("the site's word outranks the seed's", obs("heart_rate", 80, status="R"), stored={}),
    case(
        "an unknown status is set aside",
        obs("heart_rate", 80, status="Q7"),
        diagnosis("I50", status="W"),
        dose("noradrenaline", status="?given"),
        rejected={"unknown_status": 3},
        failed={"Q7": "status", "W": "status", "?given": "status"},
        stored={},
    ),
    *(
        case(
            f"outcome {word}",
            stay(discharged_at=-1, outcome=word),
            admission={"outcome": meaning},
        )
        for word, meaning in [("alive.", "alive"), ("ＤＩＥＤ", "died"), ("死亡", "died")]
    ),
    case("the site's own level", obs("alertness", "Somnolent"), stored={"alertness": 3.0}),
    case(
        "what failed is shown",
        obs("fever", "-1"),
        obs("sodium", 140, unit="furlongs"),
        obs("potassium", "haemolysed"),
        rejected={"unknown_level": 1, "unknown_unit": 1, "not_a_number": 1},
        failed={"-1": "fever", "furlongs": "unit", "haemolysed": "value"},
    ),
]

AIR, OXYGEN, CANNULA, VENTURI, MASK, RESERVOIR, HIGH_FLOW, CPAP = 0, 0.5, 1, 2, 3, 4, 5, 6


def reads(code, value, stored, **cells):
    """One row, and everything that is stored from it."""
    name = " ".join(map(str, [code, value, *cells.values()]))
    stored = stored if isinstance(stored, dict) else {code: stored}
    return case(name, obs(code, value, **cells), stored=stored, concepts={"all": set(stored)})


def set_aside(code, value, reason, **cells):
    name = " ".join(map(str, [code, value, *cells.values()]))
    return case(name, obs(code, value, **cells), stored={}, rejected={reason: 1})


def oxygen(device=None, flow=None, fio2=None):
    stated = {"oxygen_device": device, "oxygen_flow": flow, "fio2": fio2}
    return {concept: float(value) for concept, value in stated.items() if value is not None}


CASES += [
    *(
        reads("oxygen_flow", flow, 2.0)
        for flow in ("2L", "2 L/min", "2 lpm", "2 litres per minute", "2L O2", "2.0l/m", "on 2L")
    ),
    reads("oxygen_flow", "0,5 L", 0.5),
    reads("oxygen_flow", ">15", 15.0),
    reads("oxygen_flow", "RA", oxygen(AIR, flow=0)),
    reads("oxygen_flow", "nil", oxygen(AIR, flow=0)),
    reads("oxygen_flow", "4L via nasal cannula", oxygen(CANNULA, 4)),
    reads("oxygen_flow", "40%", oxygen(fio2=0.4)),
    reads("fio2", "Room air", oxygen(AIR, fio2=0.21)),
    reads("fio2", "40%", 0.4),
    reads("fio2", "FiO2 28 %", 0.28),
    *(
        reads("oxygen_device", device, stored)
        for device, stored in {
            "Optiflow": oxygen(HIGH_FLOW),
            "on room air": oxygen(AIR),
            "Air 21%": oxygen(AIR, fio2=0.21),
            "O2": oxygen(OXYGEN),
            "Reservoir mask 15L": oxygen(RESERVOIR, 15),
            "15L non-rebreathe mask": oxygen(RESERVOIR, 15),
            "Venturi 35%": oxygen(VENTURI, fio2=0.35),
            "V28": oxygen(VENTURI, fio2=0.28),
            "NC 2L": oxygen(CANNULA, 2),
            "2LNC": oxygen(CANNULA, 2),
            "NC @ 2.5": oxygen(CANNULA, 2.5),
            "O2 mask (5 L/min)": oxygen(MASK, 5),
            "HFNC 40L/60%": oxygen(HIGH_FLOW, 40, 0.6),
            "High flow 50 lpm, FiO2 45%": oxygen(HIGH_FLOW, 50, 0.45),
            "CPAP 40%": oxygen(CPAP, fio2=0.4),
            "2L": oxygen(flow=2),
        }.items()
    ),
    *(
        set_aside("oxygen_device", device, "unknown_level")
        for device in ("RA 2L", "NC 2-4L", "CPAP 10", "see notes", "not room air", "RA/NC", "3")
    ),
    set_aside("oxygen_device", "Venturi 350%", "out_of_bounds"),
    set_aside("oxygen_flow", "-2L", "out_of_bounds"),
    set_aside("oxygen_flow", "2L 4L", "not_a_number"),
    *(set_aside("oxygen_flow", blank, "missing_value") for blank in ("-", "--", "N/A", "None")),
    set_aside("fio2", 0, "missing_value"),
    reads("722742002", None, oxygen(AIR)),
    reads("722742002", "false", oxygen(OXYGEN)),
    reads("371825009", None, oxygen(OXYGEN)),
    reads("371825009", 2, oxygen(flow=2), unit="L/min"),
    case(
        "air as a flow ends a mask",
        chart(-3, oxygen_device="non_rebreather", oxygen_flow=15),
        chart(-1, oxygen_flow="RA", spo2=95),
        now={"on_oxygen": 0},
    ),
    case(
        "a correction replaces all that its entry stated",
        obs("oxygen_device", "NC 2L", -3, available_at=-3),
        obs("oxygen_device", "air", -3, available_at=-2),
        chart(-1, spo2=95),
        now={"on_oxygen": 0},
    ),
    case(
        "a withdrawal takes all that its entry stated",
        obs("oxygen_device", "NC 2L"),
        obs("oxygen_device", None, status="deleted"),
        stored={},
    ),
    reads("spo2", "84%", 84.0, unit=None),
    reads("spo2", "84 %", 84.0),
    reads("temperature", "98.6F", 37.0, unit=None),
    reads("temperature", "37,5 °C", 37.5),
    set_aside("temperature", "98.6 F", "conflicting_units", unit="Cel"),
    *(reads("sodium", value, 152.0) for value in ("152 H", "152H", "152 (HH)", "152*", "152 ↑")),
    reads("potassium", "2.9 L", 2.9),
    reads("potassium", "2.9 mmol/L LL", 2.9),
    reads("crp", "LESS THAN 5", 5.0),
    reads("crp", "<0.5 mg/dL", 5.0, unit=None),
    reads("lactate", "Greater than 15", 15.0),
    *(
        set_aside("potassium", value, "not_a_number")
        for value in ("6.8 haemolysed", "4-5", "4 5", "4+", "1,234 H")
    ),
    set_aside("systolic_bp", "120/80", "not_a_number"),
    set_aside("systolic_bp", "unrecordable", "not_a_number"),
    reads("wcc", 7, 7.0, unit="Thousand/uL"),
    reads("wcc", 7, 7.0, unit="G/L"),
    reads("wcc", "7 x10^9/L", 7.0, unit=None),
    reads("weight", 2400, 68.038856, unit="[oz_av]"),
    reads("height", 70, 177.8, unit="[in_us]"),
    reads("sodium", 140, 140.0, unit="mmol je liter"),
    reads("creatinine", 80, 80.0, unit="mikromol/L"),
    *(
        reads("alertness", word, float(level))
        for word, level in {
            "A - Alert": 0,
            "Acute confusion": 2,
            "Responds to voice": 3,
            "Responds to pain": 4,
            "Painful": 4,
            "LA17107-6": 4,
            "Unresponsive (U)": 5,
        }.items()
    ),
    *(
        set_aside("alertness", word, "unknown_level")
        for word in ("not alert", "Alert?", "Alert (drowsy)", "asleep")
    ),
    reads("frailty", "5 - Mildly frail", 5.0),
    *(
        case(f"gcs {text}", obs("gcs", text), stored={"gcs": float(total)}, counted={})
        for text, total in {
            "14/15": 14,
            "GCS 15": 15,
            "<15": 14,
            "E3V4M5": 12,
            "e4 m6 v5": 15,
            "12 (E3, V4, M5)": 12,
            "E3/V4/M5 = 12/15": 12,
        }.items()
    ),
    *(
        case(
            f"gcs {text}",
            obs("gcs", text),
            stored={"gcs": float(total)},
            counted={"partial_gcs": 1},
        )
        for text, total in {
            "3T": 3,
            "2T": 3,
            "15T": 14,
            "E4VTM6": 11,
            "E4 V1T M6": 11,
            "10T (E4 VT M6)": 11,
            "ECV5M6": 12,
        }.items()
    ),
    *(
        set_aside("gcs", text, "not_a_number")
        for text in ("E4M6", "15 (E1V1M1)", "E5V5M6", "14/20", "T")
    ),
    case("gcs from parts", chart(gcs_eye=3, gcs_verbal=4, gcs_motor=5), now={"gcs_latest": 12.0}),
    case(
        "gcs from parts in words",
        chart(gcs_eye="4 Spontaneously", gcs_verbal="No Response-ETT", gcs_motor="Obeys Commands"),
        now={"gcs_latest": 11.0},
    ),
    case(
        "gcs follows a corrected part",
        chart(-3, gcs_eye=4, gcs_verbal=5),
        obs("gcs_motor", 6, -3, available_at=-3),
        obs("gcs_motor", 2, -3, available_at=-2),
        now={"gcs_latest": 11.0},
    ),
    case(
        "two parts make no gcs",
        chart(gcs_eye=1, gcs_motor=1),
        now={"gcs_latest": None},
        unread={"gcs": "incomplete_gcs"},
    ),
    *(
        reads("sodium", 140, 140.0, specimen=specimen)
        for specimen in (
            *("Blood, Venous", "BLD", "Serum or Plasma", "Whole Blood Specimen Example"),
            *("Plasma (lithium heparin)", "119364003", "Vollblut"),
        )
    ),
    *(
        case(
            f"specimen {specimen}",
            obs(code, 90, specimen=specimen),
            stored={},
            counted={"other_specimen": 1},
        )
        for code, specimen in [
            ("sodium", "Urine, random"),
            ("sodium", "Cord blood"),
            ("sodium", "CSF"),
            ("pao2", "Blood - venous"),
            ("URINE", "BLD"),
        ]
    ),
    *(
        case(
            f"specimen {specimen}",
            obs("sodium", 140, specimen=specimen),
            rejected={"unknown_specimen": 1},
            failed={specimen: "specimen"},
        )
        for specimen in ("Zzyzx", "Post-filter blood", "arterial or venous", "12345")
    ),
    reads("heart_rate", 80, 80.0, specimen="Zzyzx"),
    set_aside("GLUC", 5, "unknown_code"),
    reads("AVPU", 1, {"alertness": 3.0}),
    reads("AVPU", None, {"alertness": 4.0}),
    reads("AVPU", "U", {"alertness": 5.0}),
    reads("CREA", "80 umol/L", {"creatinine": 80.0}),
    reads("CRPX", 5, {"crp": 50.0}, unit="mg/L"),
    reads("GAS", 7.3, {"ph": 7.3}, specimen="urine"),
]


def steroid(name, flag, *rows, **expected):
    return case(name, *rows, now={"steroid": flag}, **expected)


CASES += [
    steroid("prednisone 30", 1, dose("predniSONE", 30, route="PO/NG")),
    steroid("prednisone 29", 0, dose("prednisone", 29, route="oral")),
    steroid("a brand of steroid", 1, dose("Solu-Medrol", 40, route="I.V. push")),
    steroid("the site's name for a drug", 1, dose("Fortecortin Inject", 8)),
    steroid("a dose with its unit", 1, dose("dexamethasone", "6 mg", unit=None)),
    steroid("three tablets", 1, dose("Dexamethasone 2mg tablets", 3, route="po", unit="tablet")),
    steroid("two tablets", 0, dose("Dexamethasone 2mg tablets", 2, route="po", unit="tabs")),
    steroid("small tablets", 0, dose("Dexamethasone 500 microgram tablet", 4, -1, "po", "tab")),
    steroid("an inhaled steroid", 0, dose("dexamethasone", 6, route="Nebulised")),
    steroid("an ordered steroid", 0, dose("dexamethasone", 6, status="Ordered")),
    case(
        "tablets of no stated strength",
        dose("dexamethasone", 3, route="po", unit="tablet"),
        rejected={"unreadable_dose": 1},
        failed={"3 tablet": "value"},
    ),
    case(
        "an unknown route",
        dose("dexamethasone", 6, route="Q7"),
        dose("adrenaline", route="Q7"),
        rejected={"unknown_route": 2},
        failed={"Q7": "route"},
    ),
    *(
        case(f"{drug} by {route}", dose(drug, route=route), now={"cardiovascular_support": flag})
        for drug, route, flag in [
            ("Levophed", "Q7", 1),
            ("adrenaline", "Central line", 1),
            ("adrenaline", "ZVK", 1),
            ("adrenaline", "continuous infusion", 1),
            ("adrenaline", "subcutaneous infusion", 0),
            ("phenylephrine", "Nasal", 0),
        ]
    ),
]

COVID = obs("sars_cov_2", "Detected", -7)
CASES += [
    case(
        "ICD-9, with V and E codes",
        COVID,
        *map(diagnosis, ["428.0", "25000", "V45.81", "E849.7", "E8788", "585.6", "042", "486"]),
        now={"heart_disease": 1, "diabetes": 1, "renal_disease": 1, "asthma": 0, "dementia": 0},
        admission={"isaric_comorbidities": 4},
    ),
    case("ICD-9 and ICD-10", *map(diagnosis, ["493.90", "E119"]), now={"asthma": 1, "diabetes": 1}),
    case("ICD-9 for SARS", diagnosis("079.82"), now={"has_covid": True}),
    # The site's list for asthma takes in cystic fibrosis, E84. In ICD-9, E849 is a place.
    case("E849 among ICD-10", *map(diagnosis, ["E849", "J18.9"]), now={"asthma": 1}),
    case("E849 among ICD-9", *map(diagnosis, ["E849", "486"]), now={"asthma": 0}),
    case("E849 marked as ICD-9", diagnosis("ICD9:E849"), now={"asthma": 0}),
    *(
        case(f"kidneys as {code}", diagnosis(code), now={"renal_disease": 1})
        for code in ("N18.5 CKD, low vitamin B12", "N18 5", "585,5", "N18.5+ D63.8*")
    ),
    case(
        "no listed condition",
        COVID,
        diagnosis("J18.9"),
        now={"diabetes": 0},
        admission={"isaric_comorbidities": 0},
    ),
    *(
        case(
            f"diagnosis {code}",
            COVID,
            *map(diagnosis, ["J18.9", "I10", code]),
            rejected={"unknown_diagnosis": 1},
            failed={code: "value"},
            now={"hypertension": 1, "diabetes": None},
            admission={"isaric_comorbidities": None},
        )
        for code in ("44054006", "Diabetes", "41.11", "J18.1, E11.9")
    ),
    case(
        "an unreadable diagnosis that is withdrawn",
        diagnosis("Diabetes"),
        diagnosis("Diabetes", status="deleted"),
        rejected={"unknown_diagnosis": 1},
        now={"diabetes": 0},
    ),
]
