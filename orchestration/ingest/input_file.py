"""One delivered file, and the tests of its ending that need no parsing. Quick to import."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

from orchestration.core.errors import InputError
from orchestration.ingest.file_names import stem_and_suffix
from orchestration.ingest.input_table import InputTable

_PARQUET_MAGIC = b"PAR1"
_TAIL_BYTES = 64


class IncompleteFileError(InputError):
    """The file is cut short, or is still being written."""

    def __init__(self, name: str, sign: str) -> None:
        super().__init__(
            f"{name} is not whole: {sign}. Nothing was loaded. "
            "Wait until it has arrived, or deliver it again."
        )


@dataclass(frozen=True)
class InputFile:
    table: InputTable
    path: Path
    name: str
    """The path from the input folder, with forward slashes."""
    size: int
    mtime_ns: int
    ctime_ns: int
    is_typed_by_hand: bool = False
    """Whether a line with too few fields is whole. In an export it is damaged."""

    @classmethod
    def at(cls, path: Path, name: str, table: InputTable) -> "InputFile":
        status = path.stat()
        return cls(table, path, name, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    @property
    def mtime(self) -> float:
        return self.mtime_ns / 1e9

    @property
    def suffix(self) -> str:
        return stem_and_suffix(self.path.name)[1]

    @property
    def format(self) -> str:
        return self.suffix.removesuffix(".gz")

    @property
    def is_packed(self) -> bool:
        return self.suffix.endswith(".gz")

    def has_changed(self) -> bool:
        """Whether it has been written to or removed since it was listed."""
        return not self.path.exists() or self.at(self.path, self.name, self.table) != self


def check_ending(file: InputFile) -> None:
    """Raise IncompleteFileError if the file's last bytes show that it is cut short.

    Those of delimited or gzipped text cannot show it, so only reading finds such a file out.
    """
    if file.size == 0:
        raise IncompleteFileError(file.name, "it is empty, without even a header")
    with file.path.open("rb") as content:
        head = content.read(len(_PARQUET_MAGIC))
        content.seek(-min(file.size, _TAIL_BYTES), io.SEEK_END)
        tail = content.read()
        if file.suffix == ".parquet":
            if not _PARQUET_MAGIC.startswith(head):
                raise InputError(
                    f"{file.name} is not in Parquet format. Correct its name's ending."
                )
            if tail == head or not tail.endswith(_PARQUET_MAGIC):
                raise IncompleteFileError(file.name, "it lacks the Parquet footer")
        elif file.suffix == ".xlsx":
            if not b"PK".startswith(head[:2]):
                raise InputError(
                    f"{file.name} is not in .xlsx format, or has a password. "
                    "Save it as an Excel workbook without one."
                )
            if not zipfile.is_zipfile(content):
                raise IncompleteFileError(file.name, "the end of the workbook is missing")


def is_cut_short(file: InputFile) -> bool:
    """Test the file's ending, in constant time. Other faults are left for the load to report."""
    try:
        check_ending(file)
        return file.has_changed()
    except (InputError, OSError) as error:
        return isinstance(error, IncompleteFileError | FileNotFoundError)
