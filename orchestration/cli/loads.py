"""`wardcast loads`"""

import click

from orchestration.cli.output import current_site
from orchestration.core.errors import NothingYetError, WardcastError
from orchestration.core.site import Site
from orchestration.core.text import plain, table
from orchestration.core.times import shown
from orchestration.warehouse.base import Row


@click.group("loads")
def command() -> None:
    """See what each run loaded, and withdraw a bad load."""


@command.command("list")
@click.option("--last", type=click.IntRange(1), default=10, show_default=True, metavar="N")
def list_(last: int) -> None:
    """List the newest loads, table by table. A load has the number of its run."""
    from orchestration.ingest.withdrawal import list_loads
    from orchestration.steps.access import holding

    site = current_site()
    with holding(site) as warehouse:
        loads = list_loads(warehouse)
    if not loads:
        raise NothingYetError
    newest = sorted({row["load_id"] for row in loads})[-last:]
    rows = [_listed(site, row) for row in loads if row["load_id"] in newest]
    click.echo(table(rows, ["load", "loaded", "table", "from", "read", "stored", "withdrawn"]))


@command.command("withdraw")
@click.argument("load", type=click.IntRange(1))
@click.option("--reason", required=True, help="Why. It is kept, with your name and the time.")
@click.option("--table", "tables", multiple=True, help="Only this table. May be repeated.")
def withdraw(load: int, reason: str, tables: tuple[str, ...]) -> None:
    """Stop using what a load brought. The scores made from it are taken down until the next run."""
    from orchestration.ingest.withdrawal import withdraw_load
    from orchestration.ingest.withdrawal_list import save_withdrawals
    from orchestration.steps.scores.takedowns import changing_the_board

    site = current_site()
    with changing_the_board(site) as warehouse:
        done = withdraw_load(site, warehouse, load, tables, reason)
        unreached = save_withdrawals(site, warehouse)
    for path in unreached:
        click.echo(
            f"{path} could not be written. To restore a backup from that folder, name this "
            "site's own list with --withdrawals."
        )
    for file in done.files:
        click.echo(f"Withdrew {plain(file['path'])}: {file['rows_stored']:,} stored rows.")
    for name in done.kept_tables:
        click.echo(
            f"Kept {name}: the very same files were delivered again later. "
            f"To withdraw them all the same, add --table {name}."
        )
    if not done.files:
        raise WardcastError("Nothing was withdrawn.")
    for later, count in done.rows_kept.items():
        click.echo(
            f"Load {later} repeated {count:,} of these rows, which now count as its own. "
            "If they are wrong, withdraw that load too."
        )
    cure = (
        "Correct the source's tables, which will be read whole"
        if site.settings.input.is_database
        else "Deliver each withdrawn file again, corrected where need be"
    )
    click.echo(f"Any scores made from these rows are taken down. {cure}, then use `wardcast run`.")


def _listed(site: Site, row: Row) -> list[object]:
    zone = site.settings.zone
    return [
        row["load_id"],
        shown(row["loaded_at"], zone),
        row["table_name"],
        row["path"] + (f" and {row['files'] - 1} more" if row["files"] > 1 else ""),
        f"{row['rows_read']:,}",
        f"{row['rows_stored']:,}",
        row["reason"]
        and f"{shown(row['withdrawn_at'], zone)} by {row['withdrawn_by']}: {row['reason']}",
    ]
