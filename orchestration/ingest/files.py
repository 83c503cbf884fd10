"""Finding the input files. The sensor imports this often, so it imports nothing heavy."""

import os
import re
from contextlib import suppress
from pathlib import Path

from orchestration.core.errors import InputError
from orchestration.core.site import Site
from orchestration.ingest.file_names import in_load_order, stem_and_suffix
from orchestration.ingest.input_file import InputFile
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.sources import source_of
from orchestration.ingest.tables import label_tables_of, tables_of

CODES_DRAFT = "codes.draft.csv"
WORDS_DRAFT = "words.draft.csv"
_TEMPORARY = re.compile(r"[._-](tmp|part|partial)$")
# Where the site's dbt project keeps CSV files. Its other files are in no format that is read.
_DBT_DATA_FOLDERS = ("seeds", "tests/fixtures", "target", "dbt_packages")
_IGNORED_FOLDERS = (".", "_temporary", "__MACOSX")


def list_input(site: Site) -> list[InputFile]:
    """List the files of the site's tables, each table's in the order in which they load."""
    labels = label_tables_of(site)
    found = _files_of(site, [*tables_of(site), *labels])
    return [file for file in found if file.table not in labels]


def label_files(site: Site, labels: InputTable) -> list[InputFile]:
    return [file for file in _files_of(site, [labels, *tables_of(site)]) if file.table == labels]


def _files_of(site: Site, tables: list[InputTable]) -> list[InputFile]:
    """Match files to tables. The longest matching name wins, and then the earliest table."""
    tables = sorted(tables, key=lambda table: -len(table.file_pattern or table.name))
    table_by_content, found = source_of(site).table_by_content, []
    for name, path in data_files(site):
        if table_by_content:
            table = table_by_content(path, name)
        else:
            stem = stem_and_suffix(name)[0]
            table = next((each for each in tables if each.holds(name, stem)), None)
        if table and not _is_other_text(site, file := InputFile.at(path, name, table)):
            found.append(file)
    return found


def data_files(site: Site) -> list[tuple[str, Path]]:
    """List every file in a format that the source reads, by its name from the input folder."""
    formats = source_of(site).formats
    found = {
        name: path
        for name, path in _delivered_files(site).items()
        if stem_and_suffix(name)[1].startswith(formats)
    }
    return [(name, found[name]) for name in in_load_order(found, site.settings.input.date_order)]


def unmatched_names(site: Site, listed: list[InputFile]) -> list[str]:
    """List the files that belong to no table, newest first."""
    matched = {file.name for file in listed}
    matched |= {file.name for table in label_tables_of(site) for file in label_files(site, table)}
    holds_site = site.folder.is_relative_to(site.input_folder.resolve())
    times = {}
    for name, path in _delivered_files(site).items():
        is_own = holds_site and path.resolve().is_relative_to(site.folder)
        if name not in matched and (stem_and_suffix(name)[1] or not is_own):
            with suppress(FileNotFoundError):
                times[name] = path.stat().st_mtime
    return sorted(times, key=lambda name: (-times[name], name))


def _delivered_files(site: Site) -> dict[str, Path]:
    root = site.input_folder.resolve()
    own = {site.state_folder, site.published_folder, site.suites_folder}
    own |= {site.codes_file, site.words_file}
    own |= {site.folder / name for name in (CODES_DRAFT, WORDS_DRAFT, *_DBT_DATA_FOLDERS)}
    found = {}
    for folder, below, names in os.walk(root, onerror=_refuse_folder):
        below[:] = [
            name
            for name in below
            if not name.startswith(_IGNORED_FOLDERS) and Path(folder, name) not in own
        ]
        for name in names:
            path = Path(folder, name)
            is_temporary = _TEMPORARY.search(stem_and_suffix(name)[0] or name.lower())
            if not (name.startswith((".", "~$")) or is_temporary or path in own) and path.is_file():
                relative = os.fsencode(path.relative_to(root).as_posix())
                found[relative.decode(errors="backslashreplace")] = path
    return found


def _is_other_text(site: Site, file: InputFile) -> bool:
    if not file.suffix.startswith(".txt"):
        return False
    # The readers are slow to import, and most sites have no .txt file.
    from orchestration.ingest.reading.delimited import is_other_text

    return is_other_text(file, site.settings.input)


def _refuse_folder(error: OSError) -> None:
    raise InputError(
        f"The input folder {error.filename} cannot be read: {error.strerror}. "
        "Check input.path in wardcast.toml, and the folder's permissions."
    )
