"""What two warehouses must agree on."""

from pandas.testing import assert_frame_equal

# Earlier runs' current scores are a record of those runs, which one build does not have.
NOT_A_RECORD = "(kind != 'current' or prediction_time = (select as_of from runs where is_shown))"
QUERIES = {
    **{
        mart: "select * from {marts}." + mart
        for mart in (
            *("landmark_features", "landmark_outcomes", "admission_features", "lab_trajectories"),
            *(
                "census",
                "planned_admissions",
                "inpatients",
                "rejected_rows",
                "row_counts",
                "feed_profile",
                "run_profile",
            ),
        )
    },
    "scores": (
        "select admission_id, patient_id, model, kind, prediction_time, release_id, status, reason,"
        " risk, linear_predictor, points, band, assumptions, outcome, died from score_outcomes"
        f" where {NOT_A_RECORD}"
    ),
    "inputs": (
        "select admission_id, model, kind, prediction_time, term, value, contribution"
        " from score_inputs where revision_id in"
        f" (select revision_id from scores where {NOT_A_RECORD})"
    ),
    "board": (
        "select sort_order, admission_id, ward, dynamic_48h_status, dynamic_48h_risk, news2_points,"
        " carm_n_risk, carm_nb_status, day_4_reason, dynamic_48h_drivers,"
        " dynamic_stay_risk, dynamic_stay_drivers from ward_board"
    ),
}


def contents(site):
    frames = {name: site.frame(query) for name, query in QUERIES.items()}
    return {name: _in_order(frame) for name, frame in frames.items()}


def _in_order(frame):
    keys = [name for name in frame if frame[name].dtype != float]
    return frame.sort_values(keys, key=lambda column: column.astype(str)).reset_index(drop=True)


def assert_same(actual, expected):
    for name in QUERIES:
        assert_frame_equal(
            actual[name], expected[name], check_dtype=False, rtol=1e-9, atol=1e-9, obj=name
        )
