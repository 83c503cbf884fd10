"""NEWS2 (© Royal College of Physicians 2017). SQL computes its points."""

from scoring import landmark_variables
from scoring.measures import measure
from scoring.specification import AtLandmarks, Band, OncePerAdmission, PointsScore
from scoring.terms import Caveat, Item, Variable

RESPIRATORY_RATE = measure("respiratory_rate", "set_respiratory_rate")
SPO2 = measure(
    "spo2",
    "set_spo2",
    optional_feeds=("spo2_scale",),
    caveats=(Caveat("set_spo2_scale", "SpO2 scored on scale 2", value=2),),
)
ON_OXYGEN = Variable(
    "on_oxygen",
    "set_on_oxygen",
    "on oxygen",
    is_flag=True,
    feeds=("oxygen",),
    caveats=(Caveat("news2_oxygen_assumed", "air assumed"),),
)
SYSTOLIC_BP = measure("systolic_bp", "set_systolic_bp")
HEART_RATE = measure("heart_rate", "set_heart_rate")
ALERTNESS = Variable(
    "alertness",
    "set_alertness",
    "alertness",
    feeds=("consciousness",),
    levels=landmark_variables.ALERTNESS,
)
TEMPERATURE = measure("temperature", "set_temperature")

ITEMS = (
    Item(RESPIRATORY_RATE, "respiratory_rate_points"),
    Item(SPO2, "spo2_points"),
    Item(ON_OXYGEN, "oxygen_points"),
    Item(SYSTOLIC_BP, "systolic_bp_points"),
    Item(HEART_RATE, "heart_rate_points"),
    Item(ALERTNESS, "alertness_points"),
    Item(TEMPERATURE, "temperature_points"),
)

NO_INDEX_SET = "no complete set of vital signs within 24 hours of admission"

# Each band's lowest total.
BANDS = {"low": 0, "medium": 5, "high": 7}

MODEL = PointsScore(
    name="news2",
    display_name="NEWS2",
    question="National Early Warning Score 2",
    position=50,
    rows=(
        AtLandmarks(
            # A set counts for 12 hours, and its items may be charted an hour apart.
            window_hours=13,
            when_incomplete="no complete set of vital signs in the last 12 hours",
            # An alarming item matters no less when there is no complete set to show it beside.
            alerts={"news2_later_alert": "charted later and would score 3: "},
        ),
        OncePerAdmission(
            time_column="news2_time",
            ineligible_column="news2_ineligible_reason",
            when_incomplete=NO_INDEX_SET,
        ),
    ),
    items=ITEMS,
    total_column="news2",
    bands=(
        Band("low", BANDS["low"]),
        Band("low-medium", BANDS["low"], item_points=3),
        Band("medium", BANDS["medium"]),
        Band("high", BANDS["high"]),
    ),
)
