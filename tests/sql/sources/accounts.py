"""The published account of a site whose source is not the contract itself."""

LAST_RUN = "run_id = (select max(run_id) from runs)"


def rows_in(site):
    """Each input table's rows, once its fates are known to add up to them."""
    assert site.value(
        f"select passed from quality_results where check_name = 'rows_accounted_for' and {LAST_RUN}"
    )
    tables = site.rows(
        f"select table_name, sum(row_count) as total from input_accounts where {LAST_RUN}"
        " group by table_name"
    )
    return {row["table_name"]: row["total"] for row in tables}


def fates(site, table):
    rows = site.rows(
        f"select * from input_accounts where table_name = :name and {LAST_RUN}", name=table
    )
    return {(row["disposition"], row["reason"]): row["row_count"] for row in rows}
