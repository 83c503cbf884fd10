"""Death in this stay, from everything known so far: boosted trees, which follow no paper."""

from dataclasses import replace

from scoring.landmark_variables import ANY_OBSERVATION, FOR_TREES
from scoring.specification import AtLandmarks, CrossValidation, Fitting, RiskModel, Variant
from scoring.terms import Caveat, linear

# Where the 48-hour model gives no score, as with an unknown FiO2, this one gives a note.
_VARIABLES = [
    replace(each, caveats=each.caveats + each.unusable_when, unusable_when=()) for each in FOR_TREES
]
_NEW_ARRIVAL = Caveat(
    "is_new_arrival", "in hospital for under six hours, so results may be awaited"
)

MODEL = RiskModel(
    name="dynamic_stay",
    display_name="Stay risk",
    question="death in this stay, from everything known so far",
    position=15,
    title="Dynamic model of death in the stay",
    predicts="Death at any later time in the stay, for an adult, at daily landmarks",
    rows=(
        AtLandmarks(
            ineligible_column="dynamic_stay_ineligible_reason", horizon_hours=None, window_hours=49
        ),
    ),
    candidates=tuple(map(linear, _VARIABLES)),
    parameters="trees",
    least_data=replace(ANY_OBSERVATION, caveats=(_NEW_ARRIVAL,)),
    covid_column="has_covid",
    fitting=Fitting(
        variants={"full": Variant("boosting")},
        cross_validation=CrossValidation(5, "mean"),
        min_auroc=0.75,
        news2_column="news2_at_least",
        thresholds=(0.05, 0.1, 0.2, 0.3, 0.5),
    ),
)
