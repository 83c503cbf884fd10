"""The site's folder of expectation suites: wardcast's own for each mart, and the site's."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from orchestration.core.site import Site
from orchestration.steps.quality.expectations import admission_expectations, landmark_expectations

OWN_EXPECTATIONS = {
    "landmark_features": landmark_expectations,
    "admission_features": admission_expectations,
}
OWN_FILE = "wardcast.json"
# YAML is listed so that it is refused, rather than ignored.
_SUFFIXES = (".json", ".yml", ".yaml")


class SuiteError(Exception):
    """A suite cannot be used. The message says why, and what to do."""


def suite_files(site: Site, mart: str, columns: Sequence[str]) -> list[Path]:
    """Return a mart's suites, after renewing wardcast's own, and any that belongs to no mart."""
    _renew(site.suites_folder / mart / OWN_FILE, mart, OWN_EXPECTATIONS[mart](columns))
    others = [site.suites_folder / other for other in OWN_EXPECTATIONS if other != mart]
    return sorted(
        path
        for path in [*site.suites_folder.glob("*"), *site.suites_folder.glob("*/**/*")]
        if path.suffix.lower() in _SUFFIXES
        and path.parent not in others
        and not any(part.startswith(".") for part in path.relative_to(site.suites_folder).parts)
    )


def read_suite(path: Path, mart: str) -> dict[str, Any]:
    if path.parent.name != mart:
        raise SuiteError(f"it is in no mart's folder. Move it to {' or '.join(OWN_EXPECTATIONS)}")
    try:
        suite = json.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SuiteError(f"it cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise SuiteError(f"it is not JSON in UTF-8: {error}") from None
    if not isinstance(suite, dict) or not isinstance(suite.get("expectations"), list):
        raise SuiteError('it has no list named "expectations"')
    if path.name == OWN_FILE and suite.get("meta") != _meta(suite["expectations"]):
        raise SuiteError(
            "it has been edited, but wardcast must be free to renew it. Move your own expectations "
            "to another file in that folder, and delete this one"
        )
    return suite


def _meta(expectations: list[Any]) -> dict[str, str]:
    """The digest tells a file that an earlier version wrote from one that someone has edited."""
    return {"digest": hashlib.sha256(json.dumps(expectations, sort_keys=True).encode()).hexdigest()}


def _renew(path: Path, mart: str, expectations: list[Any]) -> None:
    try:
        if path.exists() and read_suite(path, mart)["expectations"] == expectations:
            return
    except SuiteError:
        # An edited file is never overwritten. Reading it again reports the error.
        return
    suite = {
        "name": f"{mart}.wardcast",
        "notes": "wardcast writes this file. Put your own suites beside it, under other names.",
        "meta": _meta(expectations),
        "expectations": expectations,
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(suite, indent=2) + "\n", encoding="utf-8")
    draft.replace(path)
