"""Text files, plain or gzipped, as blocks of whole lines."""

import gzip
import hashlib
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from orchestration.core.errors import InputError
from orchestration.ingest import limits
from orchestration.ingest.input_file import IncompleteFileError, InputFile

BLOCK_CHARACTERS = 8 * 2**20


@contextmanager
def open_text(file: InputFile, encoding: str) -> Iterator[IO[str]]:
    try:
        with _unpacking(file), _text_stream(file, encoding) as stream:
            yield stream
    except UnicodeError as error:
        if "end of data" in str(error) or "truncated" in str(error):
            raise IncompleteFileError(file.name, "it ends inside a character") from None
        raise InputError(
            f"{file.name}, line {_undecodable_line(file, encoding)}: this is not text in "
            f"{encoding}. Save the file as UTF-8, or set input.encoding in wardcast.toml to its "
            'encoding, such as "cp1252" or "utf-16".'
        ) from None


def unpacked_hash(file: InputFile) -> str:
    """The SHA-256 of what a gzip file holds, which no way of packing it changes."""
    digest, size = hashlib.sha256(), 0
    with _unpacking(file), gzip.open(file.path) as content:
        while block := content.read(BLOCK_CHARACTERS):
            size += len(block)
            _refuse_expansion(file, size)
            digest.update(block)
    return digest.hexdigest()


@contextmanager
def _unpacking(file: InputFile) -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise IncompleteFileError(file.name, "its compressed data ends early") from None
    except (gzip.BadGzipFile, zlib.error):
        raise InputError(
            f"{file.name} is damaged, or is not in gzip format. Deliver it again."
        ) from None


def _text_stream(file: InputFile, encoding: str, errors: str = "strict") -> IO[str]:
    opener = gzip.open if file.is_packed else open
    return opener(file.path, "rt", encoding=encoding, errors=errors)


def _undecodable_line(file: InputFile, encoding: str) -> int:
    line = 1
    with suppress(UnicodeError, EOFError), _text_stream(file, encoding, "replace") as stream:
        for block in line_blocks(file, stream):
            if fault := re.search("[\ufffd\0]", block):
                return line + block.count("\n", 0, fault.start())
            line += block.count("\n")
    return 1


def line_blocks(file: InputFile, stream: IO[str]) -> Iterator[str]:
    """Whole lines, all ending in a line feed but perhaps the file's last."""
    size = 0
    while text := stream.read(BLOCK_CHARACTERS) + stream.readline(limits.LINE_CHARACTERS + 1):
        size += len(text)
        _refuse_expansion(file, size)
        start = 0
        while len(text) - start > limits.LINE_CHARACTERS:
            start = text.rfind("\n", start, start + limits.LINE_CHARACTERS + 1) + 1
            if not start:
                raise InputError(
                    f"{file.name} has a line over the limit of {limits.LINE_CHARACTERS:,} "
                    "characters. Check its format, and leave out long free text."
                )
        yield text


def _refuse_expansion(file: InputFile, size: int) -> None:
    allowed = max(limits.GZIP_FREE_BYTES, limits.GZIP_RATIO * file.size)
    if size > min(allowed, limits.UNPACKED_BYTES):
        raise InputError(
            f"{file.name} unpacks to over {limits.GZIP_RATIO} times its size or over "
            f"{limits.UNPACKED_BYTES // 10**9} GB, the limits for one file. "
            "Check it, and deliver it unpacked or in parts."
        )
