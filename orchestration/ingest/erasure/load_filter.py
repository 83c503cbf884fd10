"""Keeping forgotten patients out of a load."""

from functools import reduce
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from orchestration.core.site import Site
from orchestration.ingest.erasure.catalogue import refuse_hidden_patients
from orchestration.ingest.erasure.finding import (
    SEPARATOR,
    LastFiles,
    Traces,
    find_traces,
    note_last_files,
    undisputed,
)
from orchestration.ingest.erasure.merges import Merge, add_merged_ids
from orchestration.ingest.erasure.register import Entry, ErasureRequest, open_register
from orchestration.ingest.erasure.rows import erase
from orchestration.ingest.history import NewFile
from orchestration.ingest.input_table import ID_KINDS, IdKind, InputTable
from orchestration.warehouse import Warehouse


class ErasureFilter:
    """For one load, inside its transaction. It does nothing until someone has been forgotten."""

    def __init__(self, site: Site, warehouse: Warehouse, tables: tuple[InputTable, ...]) -> None:
        self._site = site
        self._warehouse = warehouse
        self._register = open_register(self._site, warehouse)
        self._claims: LastFiles = {}
        self._traces = Traces()
        self._merges: set[Merge] = set()
        self._new_entries: list[Entry] = []
        self._others = {kind: pa.array([], pa.string()) for kind in ID_KINDS}
        """Ids found not to be forgotten, so that each is hashed once."""
        if self._register:
            refuse_hidden_patients(tables)
            self._request = ErasureRequest.made_now()

    def filter(self, file: NewFile, batch: pa.Table) -> tuple[pa.Table, int]:
        """Return the rows to store, and the number of lines that are kept out."""
        if not self._register:
            return batch, 0
        table = file.table
        self._note_merges(table, batch)
        of_patient = self._naming_forgotten("patient", table, batch)
        out = pc.or_(of_patient, self._naming_forgotten("admission", table, batch))
        if table.lists_admissions:
            for column in table.naming("admission"):
                note_last_files(self._claims, _last_files(batch[column], of_patient, file))
        elif table.movable_id:
            out = pc.or_(out, self._other_versions(file, batch, of_patient))
        lines = batch["_line"].filter(out)
        return (batch.filter(pc.invert(out)) if len(lines) else batch), len(lines.unique())

    def learn_admissions(self) -> None:
        """Call when a table has been stored, which may dispute whose an admission is."""
        if self._register and self._claims:
            known = self._register.among("admission", self._claims)
            claims = {each: file for each, file in self._claims.items() if each not in known}
            theirs = (
                undisputed(self._site, self._warehouse, self._register, claims) if claims else set()
            )
            self._new_entries += self._register.add("admission", theirs, self._request)
            self._traces.admissions |= theirs
            self._others["admission"] = _without(self._others["admission"], theirs)
            self._claims = {}

    def erase_stored(self) -> None:
        """Call last. Rows that came earlier may only now have shown whose they are."""
        self._learn_merged_ids()
        if self._new_entries or any(self._traces.results.values()):
            erase(self._site, self._warehouse, self._traces, self._request, self._new_entries)

    def _note_merges(self, table: InputTable, batch: pa.Table) -> None:
        for old, new in table.merges:
            named = batch.filter(pc.not_equal(batch[old], batch[new]))
            self._merges.update(zip(named[old].to_pylist(), named[new].to_pylist(), strict=True))

    def _learn_merged_ids(self) -> None:
        """Register the ids that this load merges with a forgotten patient's."""
        register, warehouse = self._register, self._warehouse
        if not register or not register.among("patient", chain.from_iterable(self._merges)):
            return
        added = add_merged_ids(
            self._site, warehouse, register, register.entries, self._request, self._merges
        )
        if added:
            traces = find_traces(self._site, warehouse, register, added)
            self._new_entries += added + register.add("admission", traces.admissions, self._request)
            self._traces.patients |= traces.patients
            self._traces.admissions |= traces.admissions
            for name, results in traces.results.items():
                note_last_files(self._traces.results.setdefault(name, {}), results)

    def _naming_forgotten(self, kind: IdKind, table: InputTable, batch: pa.Table) -> pa.Array:
        assert self._register
        found = [pa.repeat(False, len(batch))]
        for column in table.naming(kind):
            unseen = batch[column].unique()
            unseen = unseen.filter(pc.invert(pc.is_in(unseen, self._others[kind])))
            ids = self._register.among(kind, unseen.to_pylist())
            self._others[kind] = pa.concat_arrays([self._others[kind], _without(unseen, ids)])
            if ids:
                found.append(_is_in(batch[column], ids))
        return reduce(pc.or_, found)

    def _other_versions(self, file: NewFile, batch: pa.Table, of_patient: pa.Array) -> pa.Array:
        """Mark every version of a result that this file gives to a forgotten patient."""
        results = self._traces.results.setdefault(file.table.raw_name, {})
        if not (results or pc.any(of_patient).as_py()):
            return of_patient
        ids = pc.binary_join_element_wise(*batch.select(file.table.movable_id).columns, SEPARATOR)
        note_last_files(results, _last_files(ids, of_patient, file))
        return _is_in(ids, {each for each, last in results.items() if last == file.file_id})


def _is_in(values: pa.ChunkedArray, ids: set[str]) -> pa.ChunkedArray:
    return pc.is_in(values, pa.array(ids, pa.string()))


def _without(values: pa.Array, ids: set[str]) -> pa.Array:
    return values.filter(pc.invert(_is_in(values, ids)))


def _last_files(ids: pa.ChunkedArray, chosen: pa.Array, file: NewFile) -> LastFiles:
    return dict.fromkeys(filter(None, ids.filter(chosen).to_pylist()), file.file_id)
