"""Finding a table's header among the first rows of a file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from orchestration.core.errors import InputError
from orchestration.ingest.input_table import InputTable


@dataclass(frozen=True)
class Header:
    row: int
    """Its place among the rows searched, from zero."""
    places: dict[str, list[int]]

    @classmethod
    def best_of(cls, rows: Iterable[Sequence[object]], table: InputTable) -> "Header":
        """Find the first row that names the most of the table's columns."""
        wanted = {table.plain(table.heading(column)): column for column in table.columns}
        best = cls(0, {})
        for number, row in enumerate(rows):
            places: dict[str, list[int]] = {}
            for place, heading in enumerate(row):
                if column := wanted.get(table.plain(heading)):
                    places.setdefault(column, []).append(place)
            if len(places) > len(best.places):
                best = cls(number, places)
        return best

    def lacks(self, table: InputTable) -> list[str]:
        return [table.heading(column) for column in table.required if column not in self.places]

    def columns(self, file_name: str, table: InputTable, hint: str = "") -> dict[str, int]:
        """Return each column's place. No error quotes the row, which may be a patient's."""
        if missing := self.lacks(table):
            needed = map(table.heading, table.required)
            cure = "the header or mapping.toml" if table.headings else "the header"
            raise InputError(
                f"{file_name} has no column named {', '.join(missing)}. Its name makes it a file "
                f"of {table.name}, whose header needs {', '.join(needed)}. "
                f"Correct {cure}, or rename the file.{hint}"
            )
        if repeated := [table.heading(name) for name, at in self.places.items() if len(at) > 1]:
            raise InputError(
                f"{file_name} has more than one column named {', '.join(repeated)}. "
                "Remove or rename all but one."
            )
        return {column: places[0] for column, places in self.places.items()}
