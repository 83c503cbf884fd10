"""`wardcast sql`"""

import csv
import sys
from itertools import islice

import click

from orchestration.cli.output import current_site
from orchestration.core.errors import ConfigurationError
from orchestration.core.text import spreadsheet_cell, table
from orchestration.ledger.reading import reading

TABLE_ROWS = 10_000


@click.command("sql")
@click.argument("query")
@click.option("--csv", "as_csv", is_flag=True, help="Write every row as CSV.")
def command(query: str, as_csv: bool) -> None:
    """Run a read-only query of the reporting and marts schemas."""
    if not query.strip():
        raise ConfigurationError('The query is empty. Try "select * from reporting.runs".')
    with reading(current_site()) as reader:
        names, rows = reader.confined_query(query)
        if as_csv:
            writer = csv.writer(sys.stdout, lineterminator="\n")
            writer.writerow(map(spreadsheet_cell, names))
            writer.writerows(map(spreadsheet_cell, row) for row in rows)
            return
        click.echo(table(islice(rows, TABLE_ROWS), names))
        if next(rows, None) is not None:
            click.echo(f"These are the first {TABLE_ROWS:,} rows. --csv gives them all.", err=True)
