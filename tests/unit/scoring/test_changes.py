from scoring.changes import Change, main_changes

AGE = Change("age", 92.0, 92.0, 0.0)
RATIO = Change("sf_ratio_min", 466.7, 360.9, 0.9)
UREA = Change("urea_latest", None, 25.0, 0.3)
ICU = Change("icu", 0, 1, 1.2)
PULSE = Change("heart_rate_mean", 110.0, 80.0, -0.6)


def test_a_rise_names_what_moved_up_in_order_of_effect():
    assert main_changes("dynamic_48h", [AGE, UREA, PULSE, RATIO, ICU], has_risen=True) == (
        "intensive care: no to yes; lowest S/F ratio 467 to 361; urea: not recorded to 25 mmol/L"
    )
    assert main_changes("dynamic_48h", [RATIO, PULSE], False) == "average pulse 110 to 80 /min"


def test_an_input_that_stood_still_or_did_next_to_nothing_is_not_named():
    # A tree's credit to an input can change while the input does not.
    still = [AGE._replace(effect=0.5), Change("urea_latest", 5.01, 5.02, 0.2)]
    assert main_changes("dynamic_48h", [*still, RATIO._replace(effect=0.04)], True) is None


def test_terms_against_different_baselines_are_not_compared():
    assert main_changes("dynamic_48h", [RATIO, Change("intercept", 1, 1, 2.0)], True) is None
