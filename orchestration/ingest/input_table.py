"""What the loader must know of one table of the input."""

import json
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal

ABSENT = "_absent"
IdKind = Literal["patient", "admission"]
ID_KINDS: tuple[IdKind, ...] = ("patient", "admission")


def names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def plain_name(heading: object) -> str:
    """Normalise a heading, so that `Patient ID`, `PatientId` and `patient_id` match."""
    return re.sub(r"[\W_]", "", str(heading).lower())


def plain_heading(heading: object) -> str:
    """Normalise like `plain_name`, but keep `Neutrophils %` apart from `Neutrophils #`."""
    return plain_name(str(heading).replace("%", "pct").replace("#", "no"))


@dataclass(frozen=True)
class InputTable:
    name: str
    """Its files' names start with this."""
    required: tuple[str, ...]
    optional: tuple[str, ...]
    key: tuple[str, ...]
    """Rows with equal values here are versions of one fact."""
    owner: str
    """The column that staging looks rows up by. Raw holds '' in place of its nulls."""
    row_id: str | None = None
    """A column that, when filled, is the whole key."""
    holds_observations: bool = False
    """Such a table has new rows every day, so an empty or unchanged delivery is a fault."""
    must_exist: bool = False
    raw_prefix: str = ""
    times: tuple[str, ...] = ()
    birth_dates: tuple[str, ...] = ()
    clocks: tuple[str, ...] = ()
    """Times of day, whose dates are in other columns."""
    numbers: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    """Whole numbers, to which an export may have added .0."""
    lookups: tuple[str, ...] = ()
    """Columns besides the owners that dbt finds rows by."""
    other_owners: tuple[str, ...] = ()
    """The contract's owner columns, where a source's own differs. They too hold '' for null."""
    other_ids: tuple[str, ...] = ()
    """Id columns whose names do not end in _id."""
    codes: tuple[str, ...] | None = None
    """Columns in which NA is a value. By default, the required ones."""
    absence: str | None = None
    """The column that marks a row as gone from a snapshot. Without one there are no snapshots."""
    counted_by: Literal["patient", "admission", "wards", "site_sql"] | None = "patient"
    """Which staged tables account for its rows. None for a table that only adds to other rows,
    and `site_sql` for one that only the site's own SQL reads, which may do either."""
    has_parts: bool = False
    """Whether the reader makes several rows of one line."""
    headings: tuple[tuple[str, str], ...] = ()
    """Each column with its heading, in a table that the site has described."""
    file_pattern: str | None = None
    """Its `from` in the mapping: a pattern of file names, or a table of a database."""
    namesakes: tuple[str, ...] = ()
    """Other tables whose names start with this one's."""
    patient_ids: tuple[str, ...] = ("patient_id",)
    """With `admission_ids`, the columns that say whose a row is, where the table has them."""
    admission_ids: tuple[str, ...] = ("admission_id",)
    lists_admissions: bool = False
    """Whether its rows say which patient each admission belongs to."""
    result_id: tuple[str, ...] = ()
    """Columns that identify a result whatever its patient. Two laboratories can use one id."""
    merges: tuple[tuple[str, str], ...] = ()
    """Pairs of columns: a patient's id, and the id that it was merged into."""
    hides_patients: bool = False
    """Whether it may hold patients' rows with no column known to say whose."""

    @property
    def columns(self) -> tuple[str, ...]:
        return self.required + self.optional

    @property
    def stored_columns(self) -> tuple[str, ...]:
        return (*self.columns, ABSENT) if self.absence == ABSENT else self.columns

    @property
    def raw_name(self) -> str:
        return self.raw_prefix + self.name

    @property
    def owners(self) -> tuple[str, ...]:
        return (self.owner, *self.other_owners)

    @cached_property
    def ids(self) -> tuple[str, ...]:
        named = (self.owner, *self.other_ids)
        return tuple(name for name in self.columns if name.endswith("_id") or name in named)

    def naming(self, kind: IdKind) -> tuple[str, ...]:
        listed = self.patient_ids if kind == "patient" else self.admission_ids
        return tuple(name for name in listed if name in self.columns)

    @property
    def movable_id(self) -> tuple[str, ...]:
        """The columns by which a correction can move a row from one patient to another."""
        columns = self.result_id or self.key
        people = {*self.naming("patient"), *self.naming("admission")}
        return columns if people and people.isdisjoint(columns) else ()

    @property
    def is_absence(self) -> str:
        """SQL that is true of a stored copy that marks its row as gone from a snapshot."""
        marked = f"coalesce({self.absence}, '') = 'cancelled'" if self.absence else "false"
        return f"(_line < 0 and {marked})"

    @property
    def keeps_na(self) -> tuple[str, ...]:
        return self.required if self.codes is None else self.codes

    @property
    def layout(self) -> str:
        """As JSON, every setting that decides what is stored of a file."""
        roles = (self.columns, self.key, self.owners, self.times, self.clocks, self.numbers)
        return json.dumps([*map(sorted, (*roles, self.keeps_na)), self.holds_observations])

    def heading(self, column: str) -> str:
        return dict(self.headings).get(column, column)

    def plain(self, heading: object) -> str:
        return plain_heading(heading) if self.headings else plain_name(heading)

    def holds(self, path: str, stem: str) -> bool:
        """Whether this is one of its files, by the path from the input folder and the bare name."""
        if not self.file_pattern:
            return stem.startswith(self.name) and not stem.startswith(self.namesakes)
        path = path if "/" in self.file_pattern else path.rpartition("/")[2]
        return fnmatchcase(path.lower(), self.file_pattern.lower())
