"""Reading a file into Arrow batches of canonical text. Nothing here knows of the warehouse."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from orchestration.core.errors import InputError
from orchestration.core.settings.sections import InputSettings
from orchestration.ingest import limits
from orchestration.ingest.batching import prefetched
from orchestration.ingest.input_file import IncompleteFileError, InputFile, check_ending
from orchestration.ingest.reading import delimited, ndjson, parquet, workbook
from orchestration.ingest.reading.cells import Cells
from orchestration.ingest.reading.cleaning import Cleaner
from orchestration.ingest.reading.conventions import Conventions

_FORMATS = {
    ".csv": delimited,
    ".tsv": delimited,
    ".txt": delimited,
    ".parquet": parquet,
    ".xlsx": workbook,
    ".ndjson": ndjson,
}


def read_file(file: InputFile, settings: InputSettings) -> Iterator[pa.Table]:
    """Yield batches with the table's columns, `_line`, `_fault` and a faulty line's `_text`."""

    def cells() -> Iterator[Cells]:
        return _FORMATS[file.format].read_cells(file, settings)

    cleaner = Cleaner(file.name, file.table, Conventions(file.name, file.table, settings, cells))
    with opening(file), prefetched(cells()) as parsed:
        yield from map(cleaner.clean, parsed)


@contextmanager
def opening(file: InputFile) -> Iterator[None]:
    """Refuse a file of impossible size, and explain what the file system refuses."""
    if file.size > limits.FILE_BYTES:
        raise InputError(
            f"{file.name} is over the limit of {limits.FILE_BYTES // 10**9} GB for one file. "
            "Split it into several."
        )
    try:
        check_ending(file)
        yield
    except FileNotFoundError:
        raise IncompleteFileError(file.name, "it was moved while being read") from None
    except OSError as error:
        raise InputError(
            f"{file.name} cannot be read: {error.strerror}. Check its permissions and its disk."
        ) from None
