"""Checks that each person's stays fit together."""

from collections.abc import Callable

from orchestration.core.settings import Settings
from orchestration.steps.quality.measures import Check, Measure
from orchestration.steps.quality.profile import Profile


def _newly_set_aside(profile: Profile, reason: str) -> int:
    changes = profile.account_changes
    return int(changes.loc[changes["reason"] == reason, "added"].clip(lower=0).sum())


def _warning(name: str, rule: str, count: Callable[[Profile], int], failure: str) -> Check:
    def measures(profile: Profile, settings: Settings) -> list[Measure]:
        return [Measure(count(profile), failure.format(count=f"{count(profile):,}"))]

    return Check(name, "admissions", "plausibility", "warn", rule, measures)


STAY_CHECKS = (
    _warning(
        "one_bed_each",
        "Nobody was admitted again while an earlier stay was still open.",
        lambda profile: max(
            profile.second_open_stays, _newly_set_aside(profile, "overtaken_by_later_stay")
        ),
        "Open stays set aside because the patient has been admitted again: {count}. Send their "
        "discharges. marts.rejected_rows gives each row, as overtaken_by_later_stay.",
    ),
    _warning(
        "none_after_death",
        "No new stay begins after the patient's recorded death.",
        lambda profile: _newly_set_aside(profile, "admitted_after_death"),
        "Stays set aside because they begin after the patient's death: {count}. If a death is "
        "wrong, that patient is missing from the board. marts.rejected_rows gives each row, as "
        "admitted_after_death.",
    ),
    _warning(
        "open_stays_charted",
        "Every open stay has had an entry of some kind in the last two weeks.",
        lambda profile: profile.quiet_stays,
        "Open stays with no entry of any kind for two weeks or more: {count}. They stay on the "
        "board, in doubt. Send their discharges or their records. marts.inpatients names them, "
        "by quiet_since.",
    ),
)
