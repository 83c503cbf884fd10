"""`wardcast fit`, `wardcast recalibrate` and `wardcast validate`"""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from pydantic import ValidationError

from orchestration.cli.output import current_site
from orchestration.core.errors import ConfigurationError
from orchestration.core.text import plain, progress, table
from scoring.documents import explain
from scoring.fitting.options import VARIANTS, FitOptions, RecalibrationOptions, Scope
from scoring.registry import RISK_MODELS

if TYPE_CHECKING:
    from orchestration.admin.fitting.studies import Recorded

Options = TypeVar("Options", bound=Scope)
_FORMS: dict[str, dict[str, Any]] = {
    **{name: {"metavar": "YYYY-MM-DD"} for name in ("since", "until", "hold_out_from")},
    **{name: {"metavar": "NAME"} for name in ("hospital", "hold_out_hospital")},
    **{name: {"is_flag": True} for name in ("quick", "slope", "strict")},
    "release": {"metavar": "RELEASE"},
    "without": {"metavar": "PREDICTOR", "multiple": True},
    "variant": {"type": click.Choice(VARIANTS)},
    **{name: {"type": float} for name in ("gamma", "hold_out_share")},
}


def options_of(options: type[Scope]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for name, field in reversed(options.model_fields.items()):
            command = click.option(
                "--" + name.replace("_", "-"),
                default=field.default,
                show_default=bool(field.default),
                help=field.description,
                **_FORMS.get(name, {"type": int}),
            )(command)
        return command

    return decorate


def checked(options: type[Options], given: dict[str, Any]) -> Options:
    try:
        return options.model_validate(given)
    except ValidationError as error:
        raise ConfigurationError(f"Wrong option: {explain(error)}.") from None


@click.command("fit", epilog=f"MODEL is one of {', '.join(RISK_MODELS)}.")
@click.argument("model", type=click.Choice([*RISK_MODELS, "all"]), metavar="MODEL|all")
@options_of(FitOptions)
def fit(model: str, **given: Any) -> None:
    """Fit a candidate release to this site's history, and print its id last."""
    site, options, say = current_site(), checked(FitOptions, given), progress()
    from orchestration.admin.fitting import studies

    _conclude(studies.fit(site, model, options, say))


@click.command("recalibrate")
@click.argument("model", type=click.Choice(list(RISK_MODELS)), metavar="MODEL")
@options_of(RecalibrationOptions)
def recalibrate(model: str, **given: Any) -> None:
    """Update a release on this site's outcomes, and print the new id last."""
    site, options, say = current_site(), checked(RecalibrationOptions, given), progress()
    from orchestration.admin.fitting import studies

    _conclude([studies.recalibrate(site, model, options, say)])


@click.command("validate")
@click.argument("name", metavar="RELEASE")
@click.option(
    "--scores",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write each prediction to this CSV file, with its outcome.",
)
@options_of(Scope)
def validate(name: str, scores: Path | None, **given: Any) -> None:
    """Test a release on this site's patients, or on a period or hospital."""
    site, scope, say = current_site(), checked(Scope, given), progress()
    from orchestration.admin.fitting import studies

    if scores and not scores.parent.is_dir():
        raise ConfigurationError(f"There is no folder {scores.parent} to write the scores to.")
    _conclude([studies.validate(site, name, scope, say, scores)])


commands = (fit, recalibrate, validate)


def summary(result: "Recorded") -> str:
    from scoring.report.verdict import cautions, headline

    findings = result.findings
    checks = [
        ("met" if check.passed else "MISSED", check.name, check.finding)
        for check in findings.checks
    ]
    lines = [f"{findings.model}: {headline(findings)}", plain(findings.failure), table(checks)]
    lines += [f"Note: {plain(text)}" for text in cautions(findings)]
    return "\n".join([*filter(None, lines), f"Report: {result.report}\n"])


def _conclude(results: Iterable["Recorded"]) -> None:
    """Print the results, and fail if a model got no release. One that the gate refuses counts."""
    made = []
    for result in results:
        click.echo(summary(result))
        made.append(result.findings.release)
    for release in filter(None, made):
        click.echo(release.release_id)
    if not all(made):
        sys.exit(1)
