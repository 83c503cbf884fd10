"""The laboratory's tests: how each is written, and how it responds to illness."""

from typing import NamedTuple

from orchestration.synthetic.charting import Notation, Quantity


class Assay(NamedTuple):
    """A log-normal result. The effects and spreads are on the scale of its logarithm."""

    quantity: Quantity
    healthy: float
    severity: float
    organ_damage: float
    covid: float
    between: float
    within: float


def _plain(
    concept: str, loinc: str, unit: str, decimals: int = 0, limit: float | None = None
) -> Quantity:
    return Quantity(Notation(concept, unit, decimals), Notation(loinc, unit, decimals), None, limit)


def _count(concept: str, loinc: str, decimals: int) -> Quantity:
    return Quantity(Notation(concept, "10^9/L", decimals), Notation(loinc, "10*3/uL", decimals))


def _cytokine(concept: str, limit: float) -> Quantity:
    return Quantity(Notation(concept, "pg/mL", 2), detection_limit=limit)


_HAEMOGLOBIN = Quantity(Notation("haemoglobin", "g/L"), Notation("718-7", "g/dL", 1, 0.1))
_UREA = Quantity(Notation("urea", "mmol/L", 1), Notation("urea_nitrogen", "mg/dL", 0, 1 / 0.357))
_ALBUMIN = Quantity(Notation("albumin", "g/L"), Notation("1751-7", "g/dL", 1, 0.1))
_BILIRUBIN = Quantity(Notation("bilirubin", "µmol/L"), Notation("1975-2", "mg/dL", 2, 1 / 17.1))
_CRP = Quantity(Notation("CRPQ"), Notation("1988-5", "mg/dL", 1, 0.1), detection_limit=5)
CREATININE = Quantity(Notation("14682-9", "µmol/L"), Notation("CREA", None, 2, 1 / 88.42))
PLATELETS = _count("platelets", "777-3", 0)
WHITE_CELLS = _count("wcc", "6690-2", 1)

# The white cell count is the sum of these.
DIFFERENTIAL = (
    Assay(_count("neutrophils", "751-8", 2), 5.7, 0.25, 0.05, -0.45, 0.45, 0.18),
    Assay(_count("lymphocytes", "731-0", 2), 1.55, -0.2, -0.08, -0.2, 0.4, 0.18),
    Assay(_count("monocytes", "742-7", 2), 0.6, 0.0, 0.0, -0.25, 0.35, 0.2),
    Assay(_count("eosinophils", "711-2", 2), 0.14, -0.5, 0.0, -0.9, 0.7, 0.35),
)
PANELS = {
    "blood_count": (
        Assay(PLATELETS, 250, -0.08, -0.04, -0.15, 0.3, 0.07),
        Assay(_HAEMOGLOBIN, 126, -0.01, -0.07, 0.04, 0.14, 0.04),
        Assay(_plain("rdw", "788-0", "%", 1), 14, 0.01, 0.05, 0.0, 0.08, 0.015),
    ),
    "renal": (
        Assay(_plain("sodium", "2951-2", "mmol/L"), 138.3, 0.0, 0.002, -0.005, 0.03, 0.013),
        Assay(_plain("potassium", "2823-3", "mmol/L", 1), 4.3, 0.01, 0.025, -0.03, 0.1, 0.08),
        Assay(_UREA, 5.7, 0.17, 0.3, -0.05, 0.3, 0.12),
        Assay(CREATININE, 76, 0.11, 0.13, -0.06, 0.1, 0.07),
    ),
    "crp": (Assay(_CRP, 14, 0.72, 0.12, 0.35, 0.75, 0.22),),
    "liver": (
        Assay(_ALBUMIN, 41.5, -0.045, -0.075, -0.04, 0.09, 0.04),
        Assay(_BILIRUBIN, 9, 0.1, 0.1, 0.0, 0.5, 0.15),
        Assay(_plain("alt", "1742-6", "U/L"), 23, 0.15, 0.05, 0.25, 0.6, 0.15),
        Assay(_plain("alp", "6768-6", "U/L"), 85, 0.03, 0.1, -0.1, 0.38, 0.08),
    ),
    "clotting": (
        Assay(_plain("pt", "5902-2", "s", 1), 12.5, 0.04, 0.04, 0.0, 0.11, 0.04),
        Assay(_plain("aptt", "14979-9", "s", 1), 30, 0.03, 0.02, 0.0, 0.13, 0.06),
    ),
    "ldh": (Assay(_plain("ldh", "2532-0", "U/L"), 205, 0.2, 0.14, 0.14, 0.17, 0.09),),
    "markers": (
        Assay(_plain("ferritin", "2276-4", "µg/L"), 190, 0.4, 0.1, 0.6, 0.8, 0.15),
        Assay(_plain("d_dimer", "48065-7", "ng/mL"), 420, 0.4, 0.25, 0.1, 0.75, 0.25),
        Assay(_plain("troponin", "89579-7", "ng/L", 0, 3), 8, 0.4, 0.6, 0.0, 0.95, 0.25),
        Assay(_plain("procalcitonin", "33959-8", "ng/mL", 2, 0.02), 0.08, 0.7, 0.3, -0.3, 0.9, 0.3),
    ),
    "cytokines": (
        Assay(_cytokine("il6", 1.5), 5, 0.85, 0.2, 0.0, 0.8, 0.45),
        Assay(_cytokine("il10", 0.5), 1.5, 0.45, 0.1, 0.0, 0.7, 0.35),
        Assay(_cytokine("il1b", 0.2), 0.45, 0.1, 0.0, 0.0, 0.6, 0.35),
        Assay(_cytokine("tnf_alpha", 1), 10, 0.15, 0.15, 0.0, 0.4, 0.2),
        Assay(_cytokine("ifn_gamma", 0.5), 2.5, 0.3, 0.0, 0.0, 1.0, 0.45),
    ),
}

ARTERIAL_PH = Quantity(Notation("ph", None, 2), specimen="arterial")
VENOUS_PH = Quantity(Notation("VBG-PH", None, 2), Notation("2746-6", None, 2))
CAPILLARY_PH = Quantity(Notation("ph", None, 2), specimen="capillary")
PAO2 = Quantity(Notation("pao2", "kPa", 1, 1 / 7.50062), Notation("2703-7", "mmHg"), "arterial")
LACTATE = _plain("lactate", "2524-7", "mmol/L", 1)
URINE_POTASSIUM = Quantity(Notation("potassium", "mmol/L"), specimen="urine")
