"""Finding a table's header among the first rows of a file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from orchestration.errors import InputError
from orchestration.loading.tables import InputTable


def plain_name(heading: object) -> str:
    """`Patient ID`, `PatientId` and `patient_id` are one name."""
    return re.sub(r"[\W_]", "", str(heading).lower())


@dataclass(frozen=True)
class Header:
    row: int
    """Its place among the rows searched, from zero."""
    places: dict[str, list[int]]

    @classmethod
    def best_of(cls, rows: Iterable[Sequence[object]], table: InputTable) -> "Header":
        """The first row that names the most of the table's columns."""
        wanted = {plain_name(column): column for column in table.columns}
        best = cls(0, {})
        for number, row in enumerate(rows):
            places: dict[str, list[int]] = {}
            for place, heading in enumerate(row):
                if column := wanted.get(plain_name(heading)):
                    places.setdefault(column, []).append(place)
            if len(places) > len(best.places):
                best = cls(number, places)
        return best

    def lacks(self, table: InputTable) -> list[str]:
        return [column for column in table.required if column not in self.places]

    def columns(self, file_name: str, table: InputTable, hint: str = "") -> dict[str, int]:
        """Each column's place. An error quotes no heading, as it may be a patient's row."""
        if missing := self.lacks(table):
            raise InputError(
                f"{file_name} has no column named {', '.join(missing)}. Its name makes it a file "
                f"of {table.name}, whose header needs {', '.join(table.required)}. "
                f"Correct the header, or rename the file.{hint}"
            )
        if repeated := [column for column, places in self.places.items() if len(places) > 1]:
            raise InputError(
                f"{file_name} has more than one column named {', '.join(repeated)}. "
                "Remove or rename all but one."
            )
        return {column: places[0] for column, places in self.places.items()}
