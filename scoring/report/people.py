"""The tables that count patients: the cohort's flow, and who is in each sample."""

from collections.abc import Iterator

from scoring.disclosure import counted, counted_together, is_small
from scoring.fitting.cohort import Exclusion
from scoring.fitting.findings import StudyFindings
from scoring.fitting.samples import Flow, InputSummary, Sample
from scoring.registry import MODELS
from scoring.report.table import HtmlTable, Row, heading
from scoring.terms import Variable

_UNITS = ("admissions", "rows", "deaths")


def samples(findings: StudyFindings) -> dict[str, Sample]:
    named = {"Development": findings.development, "Test": findings.test}
    return {name: sample for name, sample in named.items() if sample}


def flow(findings: StudyFindings) -> HtmlTable:
    stages = [("In the marts", "Eligible, with a known outcome", findings.eligible)]
    stages += [
        (f"Assigned to the {name.lower()} sample", f"{name} sample", sample.flow)
        for name, sample in samples(findings).items()
    ]
    steps = [step for stage in stages for step in _steps(*stage)]
    columns = []
    units = {"admissions": "Admissions", "deaths": "Died in the stay"}
    units |= {"rows": "Landmarks"} if MODELS[findings.model].at_landmarks else {}
    for unit in units:
        counts = [getattr(step, unit) for step, _ in steps]
        # The samples' own sizes are shown elsewhere too, so only the rest can be rounded.
        columns.append(
            [
                counted(count) if style == "total final" else text if count else ""
                for (_, style), count, text in zip(
                    steps, counts, counted_together(counts), strict=True
                )
            ]
        )
    rows = [
        Row([step.reason, *cells], style)
        for (step, style), *cells in zip(steps, *columns, strict=True)
    ]
    return HtmlTable(["", *units.values()], rows)


def _steps(start: str, end: str, stage: Flow) -> Iterator[tuple[Exclusion, str]]:
    """Each line of a stage, with its style."""
    if lost := stage.exclusions:
        totals = (sum(getattr(each, unit) for each in (stage, *lost)) for unit in _UNITS)
        yield Exclusion(start, *totals), "total"
        yield from ((each, "excluded") for each in lost)
    style = "total final" if end.endswith("sample") else "total"
    yield Exclusion(end, stage.admissions, stage.rows, stage.deaths), style


def patients(findings: StudyFindings) -> HtmlTable:
    named = samples(findings)
    columns = list(named.values())
    rows = [
        Row(["Admitted", *(" to ".join(map(str, each.period or ())) for each in columns)]),
        Row(["Admissions", *(counted(each.flow.admissions) for each in columns)]),
        Row(["Patients", *(counted(each.patients) for each in columns)]),
        Row(["Deaths", *(_shares([s.deaths, s.flow.admissions - s.deaths])[0] for s in columns)]),
    ]
    if any(is_small(each.flow.admissions) for each in columns):
        # The dates of so few admissions could be one patient's.
        del rows[0]
    for grouping, names in columns[0].groups.items():
        rows.append(heading(grouping))
        cells = [_shares(list(each.groups[grouping].values())) for each in columns]
        for name, *shares in zip(names, *cells, strict=True):
            if set(shares) != {"0"}:
                rows.append(Row([name, *shares], "inner"))
    if variables := columns[0].inputs:
        first = " at the first landmark" * (MODELS[findings.model].at_landmarks)
        rows.append(heading(f"The release's inputs{first}: median (quartiles), or number"))
        for variable in variables:
            label = variable.label + f", {variable.unit}" * bool(variable.unit)
            if variables[variable].unusual is not None and not variable.is_flag:
                label += f" other than {variable.format(variable.normal)}"
            spreads = [_spread(variable, each.inputs[variable]) for each in columns]
            rows.append(Row([label, *spreads], "inner"))
    return HtmlTable(["", *named], rows)


def _shares(counts: list[int]) -> list[str]:
    if any(map(is_small, counts)):
        return counted_together(counts)
    return [f"{count:,} ({count / sum(counts):.1%})" if count else "0" for count in counts]


def _spread(variable: Variable, spread: InputSummary) -> str:
    if spread.unusual is not None:
        text = _shares([spread.unusual, spread.recorded - spread.unusual])[0]
    elif spread.quartiles:
        low, median, high = (f"{variable.rounded(value) + 0:g}" for value in spread.quartiles)
        text = f"{median} ({low} to {high})".replace("-", "−")
    else:
        text = "too few to show"
    missing = counted_together([spread.missing, spread.recorded])[0]
    return text + f"; {missing} missing" * bool(spread.missing)
