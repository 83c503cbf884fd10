from scoring.apply import score
from scoring.drivers import main_drivers
from scoring.release import bundled_releases
from tests.unit.scoring import invented_releases as invented
from tests.unit.scoring.patients import admission, frame, landmark


def drivers(model, rows, release, **options):
    result = score(model, frame(*rows), release)
    return list(main_drivers(model, result, release, **options).fillna("none"))


def test_drivers_are_measured_against_normal_values():
    # For C: S/F adds 0.0116 × (457 − 110) = 4.03, the rate 0.102 × (28 − 16) = 1.22, age 0.761.
    # A is normal, bar a pH that was not recorded. The third row has no score.
    rows = [landmark("C"), landmark("A"), landmark("C", age=None)]
    assert drivers("dynamic_48h", rows, bundled_releases()[0]) == [
        "lowest S/F ratio 110; lowest respiratory rate 28 /min; age 86 years",
        "none",
        "none",
    ]


def test_a_driver_counts_its_interactions():
    def with_terms(terms):
        release = invented.invented("carm_n", terms, invented.carm_n().parameters)
        return drivers("carm_n", [admission("C")], release)

    # Age adds 0.01 × (86 − 50) = 0.36 and confusion 0.3. The interaction adds 0.86 to
    # confusion's effect and 0.36 to age's.
    terms = {"age": 0.01, "alertness_new_confusion": 0.3, "male": -1}
    assert with_terms(terms) == ["age 86 years; alertness: new confusion"]
    terms["age:alertness_new_confusion"] = 0.01
    assert with_terms(terms) == ["alertness: new confusion; age 86 years"]


def test_a_points_score_names_its_highest_items():
    assert drivers("news2", [landmark("A"), landmark("B")], None, limit=4) == [
        "none",
        "respiratory rate 24 /min; SpO2 93 %; on oxygen; systolic pressure 108 mmHg",
    ]


def test_a_model_without_a_release_has_no_drivers():
    assert drivers("carm_n", [admission()], None) == ["none"]
