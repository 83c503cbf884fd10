"""Finding the input files. The sensor imports this often, so it imports nothing heavy."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from orchestration.errors import InputError
from orchestration.loading.input_table import InputTable
from orchestration.loading.sources.fhir import resource_table
from orchestration.loading.tables import tables_of
from orchestration.site import Site

CODES_DRAFT = "codes.draft.csv"
_NAME = re.compile(r"(?P<stem>.*?)(?P<suffix>\.(csv|ndjson)(\.gz)?|\.parquet|\.xlsx)", re.DOTALL)
_TEMPORARY = re.compile(r"[._-](tmp|part|partial)$")
_IGNORED_FOLDERS = (".", "_temporary", "__MACOSX")
_DIGITS = re.compile(r"([0-9]+)")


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

    @classmethod
    def at(cls, path: Path, name: str, table: InputTable) -> "InputFile":
        status = path.stat()
        return cls(table, path, name, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    @property
    def mtime(self) -> float:
        return self.mtime_ns / 1e9

    @property
    def suffix(self) -> str:
        return _split(self.path.name)[1]

    def has_changed(self) -> bool:
        """Whether it has been written to or removed since it was listed."""
        return not self.path.exists() or self.at(self.path, self.name, self.table) != self


def list_input(site: Site) -> list[InputFile]:
    """The files of the site's tables, each table's in the order in which they load."""
    tables = sorted(tables_of(site), key=lambda table: -len(table.file_pattern or table.name))
    found = []
    for name, path in data_files(site):
        if site.settings.input.source == "fhir":
            table = resource_table(path, name)
        else:
            table = next((each for each in tables if each.holds(name, _split(path.name)[0])), None)
        if table:
            found.append(InputFile.at(path, name, table))
    return found


def data_files(site: Site) -> list[tuple[str, Path]]:
    """Every file in a format that the source reads, with its name from the input folder."""
    root = site.input_folder
    edited = (site.codes_file, site.words_file, site.folder / CODES_DRAFT)
    own = (site.state_folder, site.published_folder, *edited)
    found = []
    for folder, below, names in os.walk(root, onerror=_refuse_folder):
        below[:] = [
            name
            for name in below
            if not name.startswith(_IGNORED_FOLDERS) and Path(folder, name) not in own
        ]
        for name in names:
            (stem, suffix), path = _split(name), Path(folder, name)
            if (
                suffix
                and suffix.startswith(".ndjson") == (site.settings.input.source == "fhir")
                and not (name.startswith((".", "~$")) or _TEMPORARY.search(stem) or path in own)
                and path.is_file()
            ):
                relative = os.fsencode(path.relative_to(root).as_posix())
                found.append((relative.decode(errors="backslashreplace"), path))
    return sorted(found, key=lambda file: name_order(file[0]))


def is_whole(site: Site, file: InputFile) -> bool:
    """Whether the file has arrived to its end. Other faults are left for the load to report."""
    from orchestration.loading.reading import check_ending

    try:
        check_ending(file, site.settings.input)
    except InputError as error:
        return not isinstance(error, IncompleteFileError)
    return not file.has_changed()


def name_order(name: str) -> tuple[list[str | int], list[str | int], str]:
    """Sorts by file name and then folder, with numbers by value, so that 9 precedes 10."""
    folder, _, base = name.rpartition("/")
    return _natural(_split(base)[0]), _natural(folder), name


def series_of(name: str) -> str:
    """What the names of a numbered or dated run of files have in common."""
    return _DIGITS.sub("#", name.lower())


def _natural(text: str) -> list[str | int]:
    return [int(part) if place % 2 else part for place, part in enumerate(_DIGITS.split(text))]


def _split(name: str) -> tuple[str, str]:
    match = _NAME.fullmatch(name.lower())
    return (match["stem"], match["suffix"]) if match else ("", "")


def _refuse_folder(error: OSError) -> None:
    raise InputError(
        f"The input folder {error.filename} cannot be read: {error.strerror}. "
        "Check input.path in wardcast.toml, and the folder's permissions."
    )
