import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from scoring.disclosure import counted_together
from scoring.fitting import study
from scoring.fitting.options import FitOptions, Scope
from scoring.release import Release
from scoring.report.page import render
from tests.unit.scoring.fitting.histories import admission_history, dynamic_history, edited, quiet

ODD_NAME = '<script>alert(1)</script> & "St Ann\'s" `x`'


class Page(HTMLParser):
    def __init__(self, findings):
        super().__init__()
        self.html = render(findings, as_of="2025-03-01 00:00 UTC", made_at="2025-03-02 00:00 UTC")
        self.tags, self.links, self.rows, self.headings, self._open = set(), [], [], [], None
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "h2"):
            self._open = self.rows[-1] if tag == "td" else self.headings
            self._open.append("")

    def handle_endtag(self, tag):
        if tag in ("td", "h2"):
            self._open = None

    def handle_data(self, text):
        if self._open is not None:
            self._open[-1] += text

    def named(self, label):
        return [row[1:] for row in self.rows if row[:1] == [label]]


@pytest.fixture(scope="module")
def history():
    history = admission_history(3000)
    history = edited(history, history.admissions["hospital"] == "South", hospital=ODD_NAME)
    history = edited(history, [5, 6, 7], index_heart_rate=np.nan)
    return edited(history, range(2993, 3000), ethnicity="black")


@pytest.fixture(scope="module")
def findings(history):
    return study.fit(history, "carm_n", FitOptions(quick=True), quiet)


@pytest.fixture(scope="module")
def page(findings):
    return Page(findings)


def test_the_verdict_comes_first_and_the_rest_follows_tripod(page):
    assert page.headings[:5] == [
        *("It meets every limit for promotion.", "Methods", "Participants", "Model", "Performance")
    ]
    assert "fewer resamples" in page.html


def test_the_page_shows_the_findings_beside_the_papers(page, findings):
    auroc = findings.assessment.overall.measures["auroc"]
    performance, paper = page.named("AUROC")
    assert performance[0] == f"{auroc.value:.3f} ({auroc.low:.3f} to {auroc.high:.3f})"
    assert paper[-1] == "0.86 (0.83 to 0.88)"
    assert page.named("age age")[0][0] == f"{findings.release.terms['age']:.4g}"
    assert page.html.count("<figure>") == 6 + len(findings.effects) > 6
    assert not re.search(r"\bnan\b|\binf\b|None", page.html)


def test_the_page_is_self_contained_and_holds_no_patient(page):
    assert all(link.startswith("#") for link in page.links)
    assert not re.search(r"url\(|@import|https?:|stay-\d|person-\d", page.html)


def test_users_text_stays_text(page, findings, history):
    assert len(page.named(ODD_NAME)) == 2
    texts = {"source": ODD_NAME, "notes": [ODD_NAME], "dropped_predictors": [ODD_NAME]}
    release = Release.model_validate(findings.release.model_dump() | texts)
    validation = Page(study.validate(history, release, [], None, Scope(hospital=ODD_NAME), quiet))
    assert "script" not in page.tags | validation.tags
    assert validation.html.count("&lt;script&gt;") >= 4


def test_small_counts_are_hidden_and_do_not_follow_by_subtraction(page, findings):
    assert page.named("pulse not recorded")[0][0] == "<10"
    assert page.named("Assigned to the development sample")[0][0].startswith("≈")
    described, measured = page.named("Black")
    assert described == ["0", "<10"]
    assert measured[0] == "<10"
    assert measured[-1] == "too few to show"
    assert all(row[0].startswith("≈") or row[1].startswith("≈") for row in page.named("White"))
    ethnic = [figure for figure in findings.figures() if figure["subgroup_kind"] == "Ethnicity"]
    assert {(figure["subgroup"], figure["admissions"]) for figure in ethnic} == {
        ("White", None),
        ("Asian", None),
    }


def test_counts_are_exact_when_none_is_small():
    assert counted_together([1234, 10, 0]) == ["1,234", "10", "0"]
    assert counted_together([1234, 9, 0]) == ["≈1,230", "<10", "0"]


@pytest.mark.parametrize("admissions", [0, 3, 40])
def test_a_fit_that_failed_has_a_report_of_why(admissions):
    page = Page(study.fit(admission_history(admissions), "carm_nb", FitOptions(), quiet))
    assert page.headings[:3] == ["No model could be fitted.", "Methods", "Participants"]
    assert "Use a longer period" in page.html or "Map them" in page.html


def test_a_stay_whose_covid_is_found_later_is_in_one_subgroup():
    history = dynamic_history(1500)
    rows = history.landmarks
    found_later = rows.assign(has_covid=rows["has_covid"] * (rows["landmark_number"] > 0))
    options = FitOptions(quick=True, variant="no-labs")
    findings = study.fit(replace(history, landmarks=found_later), "dynamic_48h", options, quiet)
    measured = {
        name: each.admissions for name, each in findings.assessment.subgroups["COVID-19"].items()
    }
    assert measured.items() <= findings.test.groups["COVID-19"].items()
    assert sum(measured.values()) == findings.test.flow.admissions


def test_a_subgroup_whose_risks_are_too_low_is_marked_and_refused(findings, history):
    stays = history.admissions
    worse = edited(
        history, (stays["ethnicity"] == "asian") & (stays.index % 6 == 0), outcome="died"
    )
    validation = study.validate(worse, findings.release, [], None, Scope(), quiet)
    page = Page(validation)
    assert page.named("Asian ⚠ risks too low")
    assert len(page.named("White")) == 2
    assert "Ethnicity, Asian" in next(text for text in validation.refusals if "subgroup" in text)
