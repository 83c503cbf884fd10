"""`wardcast suspend` and `wardcast resume`"""

import click

from orchestration.cli.output import current_site
from scoring.registry import MODELS

_MODEL = click.argument("model", type=click.Choice(list(MODELS)), required=False, metavar="[MODEL]")


@click.command("suspend")
@_MODEL
@click.option("--reason", required=True, help="Why. It is kept, and shown to the wards.")
def suspend(model: str | None, reason: str) -> None:
    """Take one model's results, or all, off the board at once."""
    from orchestration.ledger import suspensions
    from orchestration.steps.scores.takedowns import changing_the_board

    with changing_the_board(current_site()) as warehouse:
        models = suspensions.suspend(warehouse, model, reason)
    click.echo(
        f"Suspended {', '.join(models)}. The board, the dashboards and the morning report leave "
        "out the results until `wardcast resume`. Tell whoever holds a copy or a printout."
    )


@click.command("resume")
@_MODEL
@click.option("--reason", help="Why. It is kept.")
def resume(model: str | None, reason: str | None) -> None:
    """Put one suspended model's results, or all, back on the board."""
    from orchestration.ledger import suspensions
    from orchestration.steps.scores.takedowns import changing_the_board

    with changing_the_board(current_site()) as warehouse:
        models = suspensions.resume(warehouse, model, reason)
    click.echo(f"Resumed {', '.join(models)}.")


commands = [suspend, resume]
