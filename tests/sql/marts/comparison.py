"""Sets a site's marts beside the reference, and lists where they differ."""

from collections import Counter
from math import isclose
from zoneinfo import ZoneInfo

from orchestration.warehouse import connect
from tests.sql.marts.reference import admissions, cohorts
from tests.sql.marts.reference.landmarks import landmark_features

INPUTS_OF = {
    "news2": admissions.index_set,
    "carm_n": admissions.carm_n_inputs,
    "carm_nb": admissions.carm_nb_inputs,
    "isaric_4c": admissions.isaric_inputs,
}
KEYS = {
    "landmark_features": ("admission_id", "kind", "prediction_time"),
    "landmark_outcomes": ("admission_id", "prediction_time"),
    "admission_features": ("admission_id",),
    "lab_trajectories": ("admission_id", "concept", "day"),
}


def expected_marts(stays, as_of, zone, population):
    """For each mart, its rows by their keys."""
    marts, zone = {name: {} for name in KEYS}, ZoneInfo(zone)
    for stay in stays:
        points = [
            ("landmark", *landmark) for landmark in cohorts.landmarks(stay, as_of, population)
        ]
        for _, _, time in points:
            marts["landmark_outcomes"][stay.id, time] = cohorts.outcome(stay, time, as_of)
        for kind, number, time in points + [("current", None, as_of)] * stay.holds(as_of):
            marts["landmark_features"][stay.id, kind, time] = {
                "landmark_number": number,
                "is_eligible": cohorts.is_eligible(stay, time, population),
                **landmark_features(stay, time, kind),
            }
        marts["admission_features"][stay.id,] = admissions.admission_features(stay, as_of, zone)
        if population == "all_adults" and (stay.age or 18) >= 18:
            news2 = admissions.day_4_news2(stay, as_of, zone)
            marts["admission_features"][stay.id,]["day_4_news2"] = news2
        for key, value in admissions.trajectories(stay, as_of, zone).items():
            marts["lab_trajectories"][stay.id, *key] = {"value": value}
    return marts


def mart_rows(site, name):
    extra = ", ineligible_reason is null as is_eligible" if name == "landmark_features" else ""
    with connect(site.site) as warehouse:
        rows = warehouse.execute(f"select *{extra} from {{marts}}.{name}")
    return {tuple(row[column] for column in KEYS[name]): row for row in rows}


def agree(found, expected):
    if isinstance(found, int | float) and isinstance(expected, int | float):
        # The marts keep six decimals, and a ratio magnifies that rounding.
        return isclose(found, expected, rel_tol=1e-5, abs_tol=2e-3 if abs(expected) > 5 else 1e-5)
    return found == expected


def assert_same(found, expected):
    assert expected
    assert sorted(found) == sorted(expected)
    differences = [
        (column, key, found[key][column], value)
        for key, row in expected.items()
        for column, value in row.items()
        if not agree(found[key][column], value)
    ]
    counts = Counter(column for column, *_ in differences)
    examples = {column: example for column, *example in differences}
    assert not differences, "\n".join(
        f"{column}: {counts[column]} rows, such as {key}: {mart} where the reference has {value}"
        for column, (key, mart, value) in examples.items()
    )
