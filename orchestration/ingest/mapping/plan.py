"""From a mapping to the tables that the loader stores and the parts that dbt selects from them."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.ingest.contract import CONTRACT
from orchestration.ingest.input_table import ABSENT, InputTable, plain_heading
from orchestration.ingest.mapping.checks import mistakes
from orchestration.ingest.mapping.document import (
    MAPPING_FILE,
    ColumnEntry,
    Labels,
    Mapping,
    Part,
    TableEntry,
    read_mapping,
    read_site_sql,
)

BLOOD_PRESSURE = "blood_pressure"
_PRESSURES = ("systolic_bp", "diastolic_bp")
_LONGEST_NAME = 24
Json = dict[str, Any]


@dataclass(frozen=True)
class MappingPlan:
    tables: tuple[InputTable, ...]
    parts: dict[str, list[Json]]
    """For each of the contract's tables, what macros/mapped.sql turns into SQL."""
    site_sql: dict[str, str]
    is_incremental: bool
    missing: dict[str, dict[str, tuple[str, ...]]]
    """For the site's SQL: each table's stored columns, with their markers of a missing value."""
    label_tables: tuple[InputTable, ...]


def read_plan(site: Site) -> MappingPlan:
    mapping, site_sql = read_mapping(site), read_site_sql(site)
    if found := list(mistakes(site, mapping, site_sql)):
        raise ConfigurationError(f"{site.folder / MAPPING_FILE} needs mending. {'. '.join(found)}.")
    origins = {name: _MappedTable(name, table) for name, table in mapping.tables.items()}
    parts: dict[str, list[Json]] = {contract.name: [] for contract in CONTRACT}
    for contract in CONTRACT:
        for part in mapping.parts(contract.name):
            origin = (
                origins.setdefault(part.table, _MappedTable(part.table, TableEntry()))
                if part.table
                else _MappedTable(None, TableEntry())
            )
            parts[contract.name].append(origin.select(part, contract))
    for selected in (each for of_table in parts.values() for each in of_table if each["table"]):
        selected["row_key"] = origins[selected["table"]].key
        selected["version_column"] = origins[selected["table"]].indexed_key
    stored = {name: origin for name, origin in origins.items() if origin.is_stored}
    return MappingPlan(
        tuple(origin.stored(mapping) for origin in stored.values()),
        parts,
        site_sql,
        mapping.incremental_sql or not site_sql,
        {name: origin.missing() for name, origin in stored.items()},
        tuple(_label_table(labels, mapping) for labels in mapping.labels),
    )


def _label_table(labels: Labels, mapping: Mapping) -> InputTable:
    headings = labels.model_dump(exclude={"table"}, exclude_none=True)
    return InputTable(
        labels.table,
        required=tuple(headings),
        optional=(),
        key=("code",),
        owner="code",
        headings=tuple(headings.items()),
        file_pattern=mapping.tables.get(labels.table, TableEntry()).pattern,
    )


def stored_name(heading: str) -> str:
    """Return a heading's column name in raw, which is never reserved and needs no quotes."""
    name = plain_heading(heading)
    if not name.isascii() or len(name) > _LONGEST_NAME:
        start = name.encode("ascii", "ignore").decode()[: _LONGEST_NAME - 7]
        name = f"{start}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    return f"c_{name}"


def sql_names(table: InputTable) -> list[str]:
    """List the columns as the site's SQL names them, with any heading that was shortened."""
    return [
        name if name == f"c_{plain_heading(heading)}" else f"{name} ({heading})"
        for name, heading in table.headings
    ]


class _MappedTable:
    """One of the site's tables, or with no name one of its models. Notes each column's roles."""

    def __init__(self, name: str | None, table: TableEntry) -> None:
        self._name = name
        self._table = table
        self._headings: dict[str, str] = {}
        self._roles: dict[str, set[str]] = defaultdict(set)
        self._feeds: list[str] = []
        self._result_id: tuple[str, ...] = ()
        self._merges: list[tuple[str, str]] = []
        for headings, roles in (
            (table.key, ("declared_key", "id", "code")),
            (table.columns, ("code",)),
            (table.times, ("time",)),
            (table.numbers, ("number",)),
            ((table.patient_id,), ("patient_id",)),
            ((table.admission_id,), ("admission_id",)),
        ):
            for heading in filter(None, headings):
                self._use(heading, *roles)

    @property
    def key(self) -> tuple[str, ...]:
        return self._with("declared_key") or self._with("key") or self._with("code")

    @property
    def indexed_key(self) -> str | None:
        """A column of the key by which a row's other versions are quick to find."""
        owners = [name for name in self._with("owner") if name in self.key]
        return next(iter(self._with("declared_key") or owners or self.key), None)

    @property
    def is_stored(self) -> bool:
        """Whether a load stores it. A table that only gives labels is not stored."""
        return bool(self._feeds or self._table.columns)

    def missing(self) -> dict[str, tuple[str, ...]]:
        """Return each column's markers of a missing value. In an id or code, -1 may be real."""
        ids = {"id", "patient_id", "admission_id"}
        return {
            name: () if self._roles[name] & {*ids, "coded"} else self._table.missing
            for name in self._headings
        }

    def select(self, part: Part, contract: InputTable) -> Json:
        self._feeds.append(contract.name)
        selected: Json = {
            "table": self._name,
            "model": part.model,
            "row_key": [],
            "version_column": None,
            "has_row_id": bool(self._table.key),
            "columns": {
                name: self._column(column, name, contract) for name, column in part.columns.items()
            },
            "cells": self._cells(part, contract),
            "pressure_codes": part.blood_pressure,
            **{
                test: {self._use(heading): values for heading, values in conditions.items()}
                for test, conditions in (("where", part.where), ("unless", part.unless))
            },
            "model_columns": list(self._headings) if part.model else [],
        }
        self._note_identities(selected, contract)
        return selected

    def _note_identities(self, selected: Json, contract: InputTable) -> None:
        """Keep the columns by which an erasure follows a result or a merge."""
        stored = {name: each.get("column") for name, each in selected["columns"].items()}
        if stored.get("observation_id"):
            self._result_id = tuple(stored[name] for name in contract.result_id if stored.get(name))
        if stored.get("merged_into") and not (selected["where"] or selected["unless"]):
            self._merges.append((stored["patient_id"], stored["merged_into"]))

    def stored(self, mapping: Mapping) -> InputTable:
        assert self._name
        optional = tuple(map(stored_name, self._table.optional))
        owners = self._with("owner") or self.key[:1]
        required = [name for name in self._headings if name not in optional or name in owners]
        by_patient = {each.name for each in CONTRACT if each.owner == "patient_id"} & {*self._feeds}
        return InputTable(
            self._name,
            # The reader knows a repeated header by the first column.
            required=tuple(sorted(required, key=lambda name: (name != owners[0], name))),
            optional=tuple(sorted(self._headings.keys() - required)),
            key=self.key,
            owner=owners[0],
            other_owners=owners[1:],
            other_ids=tuple(name for name in self._with("id") if "time" not in self._roles[name]),
            lookups=self._with("declared_key")[:1],
            holds_observations="observations" in self._feeds,
            must_exist=any(
                self._name == mapping.parts(each.name)[0].table
                for each in CONTRACT
                if each.must_exist
            ),
            raw_prefix="mapped_",
            times=self._with("time"),
            birth_dates=self._with("birth_date"),
            clocks=self._with("clock"),
            numbers=self._with("number"),
            codes=self._with("code"),
            absence=ABSENT,
            counted_by="site_sql"
            if not self._feeds
            else "wards"
            if set(self._feeds) == {"wards"}
            else "patient"
            if by_patient - {"patients"} or by_patient == set(self._feeds)
            else "admission",
            headings=tuple(self._headings.items()),
            file_pattern=self._table.pattern,
            patient_ids=self._with("patient_id"),
            admission_ids=self._with("admission_id"),
            lists_admissions="admissions" in (*self._feeds, self._table.holds),
            result_id=() if self._table.key else self._result_id,
            merges=tuple(self._merges),
            hides_patients=not (
                self._feeds
                or self._table.patient_id
                or self._table.admission_id
                or self._table.holds == "no_patients"
            ),
        )

    def _cells(self, part: Part, contract: InputTable) -> list[Json]:
        """List the observations that one row holds, each as the columns in which it differs."""
        if part.blood_pressure:
            return [{"name": "", "columns": {}}, *_halves("", {})]
        cells = []
        for heading, test in part.wide.items():
            value = ColumnEntry(column=heading, values=test.values, missing=test.missing)
            constants = {"code": test.code or heading, "unit": test.unit, "specimen": test.specimen}
            columns = {name: {"constant": text} for name, text in constants.items() if text}
            columns["value"] = self._column(value, "value", contract, is_wide=True)
            name = stored_name(heading)
            is_pressure = test.code == BLOOD_PRESSURE
            cells += _halves(name, columns) if is_pressure else [{"name": name, "columns": columns}]
        return cells

    def _column(
        self, column: ColumnEntry, name: str, contract: InputTable, is_wide: bool = False
    ) -> Json:
        is_identity = name in contract.key or name == contract.row_id
        length = {}
        for unit, heading in column.lengths.items():
            length["plus"] = {
                "column": self._use(heading, "number", *["key"] * is_identity),
                "unit": unit,
                "missing": column.missing + self._table.missing,
            }
        if column.constant is not None:
            return {"constant": column.constant, **length}
        roles = {
            "key": is_identity,
            "id": name in contract.ids,
            **{each: name == each for each in ("patient_id", "admission_id", "observation_id")},
            "code": (name in contract.required and not is_wide) or bool(column.values),
            "coded": bool(column.values),
            "owner": name == contract.owner,
            "time": name in contract.times,
            "birth_date": name in contract.birth_dates,
            "number": name in contract.numbers,
        }
        wanted = [role for role, applies in roles.items() if applies]
        return {
            "column": self._use(str(column.column or column.date), *wanted),
            "time": column.time and self._use(column.time, "clock", *["key"] * is_identity),
            "values": column.values,
            "otherwise": column.otherwise,
            # A marker such as -1 or 0 may be a true id or a coded value.
            "missing": column.missing
            + (() if roles["id"] or column.values else self._table.missing),
            **length,
            **({"fallback": self._use(column.fallback, *wanted)} if column.fallback else {}),
        }

    def _use(self, heading: str, *roles: str) -> str:
        name = stored_name(heading) if self._name else heading
        self._headings.setdefault(name, heading)
        self._roles[name].update(roles)
        return name

    def _with(self, role: str) -> tuple[str, ...]:
        return tuple(sorted(name for name in self._headings if role in self._roles[name]))


def _halves(name: str, columns: Json) -> list[Json]:
    return [
        {"name": f"{name}/{half}", "columns": columns | {"code": {"constant": code}}, "half": half}
        for half, code in enumerate(_PRESSURES, start=1)
    ]
