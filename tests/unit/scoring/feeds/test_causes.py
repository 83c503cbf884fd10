"""Which findings are told as one."""

from scoring.feeds.causes import group_by_cause, is_outage, name_of
from scoring.feeds.findings import Finding


def finding(feed, began, check="feeds_arriving", ended=None, place=""):
    return Finding(check, feed, place, (), began, began + 5, 1, 1, 0, withholds=True, ended=ended)


def feeds(*findings):
    return [[each.feed for each in group] for group in group_by_cause(list(findings))]


def test_feeds_that_stop_together_are_one_group_led_by_the_finding_that_blocks():
    stopped = [finding("wcc", 0), finding("vital_signs", 30, "vital_signs_complete")]
    assert feeds(*stopped, finding("crp", 48)) == [["vital_signs", "wcc", "crp"]]
    assert is_outage(stopped)
    assert not is_outage([finding("vital_signs", 0, "wards_reporting", place="ward:A")])
    assert not is_outage([finding("vital_signs", 0, "vital_signs_complete", ended=9)])


def test_another_kind_a_later_start_or_an_end_makes_another_group():
    wcc = finding("wcc", 0)
    assert feeds(wcc, finding("crp", 1, "levels_steady")) == [["wcc"], ["crp"]]
    assert feeds(wcc, finding("crp", 49)) == [["wcc"], ["crp"]]
    assert feeds(wcc, finding("crp", 1, ended=20)) == [["wcc"], ["crp"]]
    assert feeds(finding("wcc", 0, ended=9), finding("crp", 9, ended=20)) == [["wcc"], ["crp"]]


def test_a_groups_name_changes_with_its_members_so_that_none_is_accepted_unseen():
    wcc, crp, alt = finding("wcc", 0), finding("crp", 1), finding("alt", 2)
    assert name_of([wcc]) == wcc.name
    assert name_of([wcc, crp]) == name_of([crp, wcc]) != name_of([wcc, crp, alt])
