"""Replacing a file so that a crash leaves the old one or the new one, whole."""

import os
from pathlib import Path


def write_durably(path: Path, text: str) -> None:
    draft = path.with_suffix(".draft")
    draft.touch(mode=0o600)
    draft.write_text(text + "\n", encoding="utf-8")
    replace_durably(draft, path)


def replace_durably(draft: Path, path: Path) -> None:
    def sync(each: Path) -> None:
        descriptor = os.open(each, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

    sync(draft)
    draft.replace(path)
    sync(path.parent)
