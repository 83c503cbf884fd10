"""The published account of a site whose source is not the contract itself."""


def rows_in(site):
    """Each input table's rows, once its fates are known to add up to them."""
    tables = site.rows(
        "select table_name, sum(row_count) as counted, max(rows_in) as rows_in"
        " from marts.input_account group by table_name"
    )
    assert [row for row in tables if row["counted"] != row["rows_in"]] == []
    return {row["table_name"]: row["rows_in"] for row in tables}


def fates(site, table):
    rows = site.rows("select * from marts.input_account where table_name = :name", name=table)
    return {(row["disposition"], row["reason"]): row["row_count"] for row in rows}
