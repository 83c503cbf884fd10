"""Which later evidence clears a refusal."""

import json
from datetime import datetime

import pytest

from orchestration.ledger.promotion import standing_refusals
from scoring.fitting.options import Scope


def assessment(number, kind, deaths, passed, day=1, limit="Discrimination", **scope):
    checks = [("Test sample", deaths >= 30), (limit, passed)]
    return {
        "assessment_id": number,
        "kind": kind,
        "deaths": deaths,
        "as_of": datetime(2025, 1, day),
        "active_release_id": "in use",
        "options": Scope(**scope).model_dump_json(),
        "checks": json.dumps(
            [{"name": name, "passed": met, "finding": "", "limit": ""} for name, met in checks]
        ),
    }


REFUSED = assessment(2, "validation", 208, False)
AT_NORTH = assessment(2, "validation", 60, False, hospital="North")


@pytest.mark.parametrize(
    ("refusal", "other", "stands"),
    [
        (REFUSED, assessment(1, "fit", 31, True), True),
        (REFUSED, assessment(3, "fit", 31, True), True),
        (REFUSED, assessment(3, "fit", 500, True, day=20), True),
        (REFUSED, assessment(3, "validation", 208, True), True),
        (REFUSED, assessment(3, "validation", 237, True, day=20), True),
        (REFUSED, assessment(3, "validation", 238, True, day=20), False),
        (REFUSED, assessment(3, "validation", 300, True, day=20, since="2024-01-01"), True),
        (REFUSED, assessment(3, "validation", 300, True, day=20, seed=2), True),
        (REFUSED, assessment(3, "validation", 300, True, day=20, limit="Another"), True),
        (AT_NORTH, assessment(3, "validation", 300, True, day=20), True),
        (AT_NORTH, assessment(3, "validation", 90, True, day=20, hospital="North"), False),
        (assessment(2, "fit", 31, False), assessment(3, "validation", 208, True), False),
        (assessment(2, "fit", 29, False), assessment(1, "fit", 31, True), False),
    ],
)
def test_only_wider_and_newer_evidence_clears_a_refusal(refusal, other, stands):
    assert bool(standing_refusals([refusal, other], "in use")) == stands


def test_a_loss_to_a_release_counts_only_while_that_is_in_use():
    lost = assessment(1, "fit", 100, False, limit="AUROC against the release in use")
    assert [bool(standing_refusals([lost], name)) for name in ("in use", "another")] == [
        True,
        False,
    ]
