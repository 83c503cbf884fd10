"""The files that can hold a patient, besides the warehouse and what readers open."""

import os
import shutil
from pathlib import Path

from markupsafe import escape

from orchestration.core.site import SCRATCH_FOLDERS, Site


def remove_reports(site: Site, admissions: list[str]) -> None:
    """Delete every copy of the morning report that has a row for one of these admissions."""
    marks = [f'data-admission="{escape(each)}"'.encode() for each in admissions]
    if not marks:
        return
    for folder, below, names in os.walk(site.folder):
        below[:] = [name for name in below if Path(folder, name) != site.state_folder]
        for path in (Path(folder, name) for name in names):
            if path.suffix.lower() in (".html", ".htm") and path.is_file():
                page = path.read_bytes()
                if any(mark in page for mark in marks):
                    path.unlink()


def remove_scratch(site: Site) -> None:
    """Delete what a killed command leaves: rows spilled to disk, and an inspection's load."""
    for pattern in ("*spill", SCRATCH_FOLDERS):
        for folder in site.state_folder.glob(pattern):
            if folder.is_dir():
                shutil.rmtree(folder)
