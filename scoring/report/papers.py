"""What each model is for, and the figures in its paper's main text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Paper:
    title: str
    predicts: str
    citation: str
    # By measure: in development, and in the paper's own validation.
    figures: dict[str, tuple[str, str]]


_IN_STAY = "Death at any time in the stay, for an adult emergency medical admission, from"
_FAISAL = "Faisal et al., BMJ Open 2022 (York; validated at Scarborough)"

PAPERS = {
    "dynamic_48h": Paper(
        "Dynamic 48-hour mortality model",
        "Death in hospital within the horizon, at daily landmarks through the stay. Discharge and "
        "transfer for ECMO are competing events",
        "Wiegand et al., BMJ Open 2022;12:e060026 (Cambridge; validated on a later wave)",
        {
            "admissions": ("473", "1,119"),
            "deaths": ("99 in the whole stay", "145 in the whole stay"),
            "auroc": ("0.90; cross-validated 0.87", "0.86 (0.83 to 0.88)"),
            "average_precision": ("0.31", "0.15"),
            "calibration_intercept": ("−0.02", "0.35 (0.21 to 0.47)"),
            "calibration_slope": ("1.16", "0.90 (0.82 to 0.99)"),
        },
    ),
    "carm_n": Paper(
        "Admission mortality model, without blood tests",
        f"{_IN_STAY} the first set of vital signs",
        _FAISAL,
        {
            "admissions": ("3,924", "2,520"),
            "deaths": ("323", "212"),
            "auroc": ("0.86", "0.86 (0.83 to 0.88)"),
            "calibration_slope": ("", "0.95 (0.83 to 1.06)"),
            "scaled_brier": ("", "0.20"),
            "risk_difference": ("", "0.22"),
        },
    ),
    "carm_nb": Paper(
        "Admission mortality model, with blood tests",
        f"{_IN_STAY} the first vital signs and blood results",
        _FAISAL,
        {
            "auroc": ("0.87", "0.88 (0.86 to 0.90)"),
            "calibration_slope": ("", "1.01 (0.88 to 1.14)"),
            "scaled_brier": ("", "0.22"),
            "risk_difference": ("", "0.23"),
        },
    ),
    "day_4": Paper(
        "Day-4 mortality model",
        "Death later in the stay, for a patient still in hospital after day 4, from the course of "
        "their blood results",
        "Heber et al., Front Cell Infect Microbiol 2022;11:795026 (Vienna; a later wave)",
        {
            "admissions": ("578", "341"),
            "deaths": ("97", "42"),
            "auroc": ("0.92, cross-validated", "0.88"),
            "calibration_slope": ("1.00, cross-validated", "0.95"),
            "brier": ("0.076, cross-validated", "0.073"),
            "explained_variation": ("0.493", ""),
        },
    ),
}
