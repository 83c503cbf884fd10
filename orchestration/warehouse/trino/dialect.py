"""The SQL that DuckDB and PostgreSQL share, as Trino wants it. dbt's models have their macros."""

from datetime import date, datetime
from typing import Any

import sqlglot
from sqlglot import exp

from orchestration.warehouse.base import PARAMETER, quoted

_TYPES = {
    exp.DataType.Type.TIMESTAMP: "timestamp(6)",
    exp.DataType.Type.SMALLINT: "integer",
}


def statements(sql: str, parameters: dict[str, Any]) -> list[exp.Expr]:
    def rewritten(statement: exp.Expr) -> exp.Expr:
        # Deepest first, since a rule may look at what its arguments have become.
        for node in reversed(list(statement.find_all(exp.Expr))):
            if (replacement := _rule(node)) is not None:
                node.replace(replacement)
        return statement

    if parameters:
        sql = PARAMETER.sub(lambda name: _literal(parameters[name[1]]), sql)
    # A comment after the last statement is parsed as a Semicolon, which would run as no text.
    parsed = sqlglot.parse(sql, "postgres")
    return [rewritten(each) for each in parsed if each and not isinstance(each, exp.Semicolon)]


def text_of(statement: exp.Expr) -> str:
    return statement.sql("trino", comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)


def _literal(value: Any) -> str:
    if value is None:
        return "null"
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, date):
        return f"{'timestamp' if isinstance(value, datetime) else 'date'} '{value}'"
    return f"cast('{value}' as double precision)" if isinstance(value, float) else f"({value})"


def _rule(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.DataType(this=kind) if kind in _TYPES:
            return exp.DataType.build(_TYPES[kind], "trino")
        case exp.Literal(is_string=False) if "." in node.name and "e" not in node.name.lower():
            # Trino would take it for a decimal, and round a quotient to as many places.
            return exp.Literal.number(node.name + "e0")
        case exp.Greatest() | exp.Least():
            values = exp.Array(expressions=[node.this, *node.expressions])
            extreme = "array_max" if isinstance(node, exp.Greatest) else "array_min"
            return _written(f"{extreme}(filter(:x, v -> v is not null))", x=values)
        case exp.RegexpReplace(args={"replacement": exp.Literal() as by}):
            # Trino replaces every match, and names a group as $1.
            by = exp.Literal.string(by.name.replace("\\", "$"))
            return exp.RegexpReplace(this=node.this, expression=node.expression, replacement=by)
        case exp.MD5():
            return _written("lower(to_hex(md5(to_utf8(:x))))", x=node.this)
        case exp.Anonymous(name="timezone"):
            zone, time = node.expressions
            if isinstance(time, exp.CurrentTimestamp) or time.name == "with_timezone":
                return _written("cast(at_timezone(:t, :z) as timestamp(6))", t=time, z=zone)
            return _written("with_timezone(:t, :z)", t=time, z=zone)
        case exp.Extract(this=part, expression=time) if part.name.lower() == "epoch":
            return _written(
                "(date_diff('millisecond', :a, :b) / 1e3)", a=time.expression, b=time.this
            )
        case exp.Extract(this=part, expression=time) if part.name.lower() == "isodow":
            return _written("extract(day_of_week from :t)", t=time)
    return None


def _written(sql: str, **parts: exp.Expr) -> exp.Expr:
    return exp.replace_placeholders(sqlglot.parse_one(sql, "trino"), **parts)
