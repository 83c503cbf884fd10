"""Releases with invented parameters, for tests only. None of them describes real patients."""

from scoring.release import Release, bundled_releases

_CARM_N_TERMS = {
    "age": 0.045,
    "male": 0.15,
    "covid_19": 1.2,
    "news2": 0.12,
    "log_respiratory_rate": 0.9,
    "log_heart_rate": 0.6,
    "log_systolic_bp": -0.8,
    "log_diastolic_bp": -0.3,
    "temperature": -0.2,
    "spo2": -0.03,
    "on_oxygen": 0.4,
    "oxygen_flow": 0.05,
    "spo2_scale_2": 0.25,
    "alertness_baseline_confusion": 0.3,
    "alertness_new_confusion": 0.5,
    "alertness_voice": 0.7,
    "alertness_pain": 1.0,
    "alertness_unresponsive": 1.5,
    "age:covid_19": -0.005,
}
_BLOOD_TERMS = {
    "albumin": -0.08,
    "inverse_root_creatinine": 2.0,
    "haemoglobin": -0.002,
    "log_potassium": 0.4,
    "sodium": 0.01,
    "log_urea": 0.7,
    "log_wcc": 0.3,
    "aki_stage_1": 0.2,
    "aki_stage_2": 0.45,
    "aki_stage_3": 0.65,
}
_CUT_OFFS = [0.09, 0.11, 0.14]

CRP_MODEL = {"beta": [60, -5], "G": [[2500, -100], [-100, 144]], "sigma2": 400}


def invented(model, terms, parameters, origin="fitted", population="all_adults"):
    return Release(
        format_version=1,
        model=model,
        origin=origin,
        population=population,
        source="Invented for tests.",
        training_window={"start": "2020-01-01", "end": "2020-12-31"},
        terms=terms,
        parameters=parameters,
    )


def dynamic_48h(origin="fitted", population="all_adults", baseline_hazard=0.02):
    """The published terms with an invented baseline hazard."""
    [published] = bundled_releases()
    parameters = {"horizon_hours": 48, "baseline_hazard": baseline_hazard}
    return invented("dynamic_48h", published.terms, parameters, origin, population)


def carm_n(origin="fitted", population="all_adults"):
    parameters = {"intercept": 3.5, "cut_offs": _CUT_OFFS}
    return invented("carm_n", _CARM_N_TERMS, parameters, origin, population)


def carm_nb(origin="fitted", population="all_adults"):
    parameters = {"intercept": 2.6, "cut_offs": _CUT_OFFS}
    return invented("carm_nb", _CARM_N_TERMS | _BLOOD_TERMS, parameters, origin, population)


def day_4(origin="fitted", population="all_adults"):
    """The paper's eight predictors, so it needs LDH, CRP, platelets and creatinine."""
    terms = {
        "age": 0.08,
        "fever": -0.3,
        "ldh_level": 0.004,
        "ldh_slope": 0.02,
        "crp_level": 0.01,
        "crp_slope": 0.03,
        "platelets_slope": -0.025,
        "creatinine_level": 0.5,
    }
    mixed_models = {
        "ldh": {"beta": [320, -2], "G": [[12000, 100], [100, 250]], "sigma2": 2500},
        "crp": CRP_MODEL,
        "platelets": {"beta": [230, 14], "G": [[7000, 400], [400, 200]], "sigma2": 500},
        "creatinine": {"beta": [1.1, -0.02], "G": [[0.4, -0.01], [-0.01, 0.005]], "sigma2": 0.02},
    }
    parameters = {"intercept": -9.5, "mixed_models": mixed_models}
    return invented("day_4", terms, parameters, origin, population)


def split(name, threshold, below, above, if_missing="below"):
    branches = {"below": below, "above": above, "if_missing": if_missing}
    return {"input": name, "threshold": threshold, **branches}


def trees(model="dynamic_stay", origin="fitted", population="all_adults"):
    """Two trees, of which the second has an interaction."""
    old = split("respiratory_rate_min", 20, 0.2, 1.4)
    parameters = {
        "kind": "trees",
        "horizon_hours": 48 if model == "dynamic_48h" else None,
        "intercept": -4,
        "slope": 2,
        "typical": {"age": 60, "respiratory_rate_min": 16, "wcc_latest": 8},
        "trees": [
            split("wcc_latest", 11, -0.1, 0.3, "above"),
            split("age", 75, split("respiratory_rate_min", 20, 0, 0.5), old),
        ],
    }
    return invented(model, {}, parameters, origin, population)


def all_releases(origin="fitted", population="all_adults"):
    linear = [make(origin, population) for make in (dynamic_48h, carm_n, carm_nb, day_4)]
    return [*linear, trees("dynamic_stay", origin, population)]
