"""The files that make a site's folder a dbt project: wardcast's, beside the site's own."""

import json
import re
from codecs import BOM_UTF8
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import STATE_FOLDER, Site
from orchestration.ingest.contract import CONTRACT
from orchestration.ingest.seeds import seed_rows
from orchestration.ingest.sources import SOURCES, source_of
from orchestration.ingest.tables import REPLACEMENT_PREFIX, mapping_of, tables_of

PACKAGE_FOLDER = Path(__file__).parents[2] / "dbt_project"
# Where wardcast's files are copied, within the site's folder.
COPY_FOLDER = f"{STATE_FOLDER}/dbt_project"
_KINDS = ("model", "seed", "test", "macro")
_UNSUPPORTED = ("snapshots/**/*.sql", "snapshots/**/*.yml", "packages.yml", "dependencies.yml")
_SUFFIXES = (".sql", ".py", ".yml", ".yaml", ".csv", ".md")
_HEADER = b"# wardcast writes this file, and will undo any change to it.\n"
_BLOOD_TESTS_MARK = re.compile(rb"^( +)# Each blood test.*$", re.MULTILINE)

Files = dict[str, bytes]
"""Contents, by path within the site's folder."""
Node = dict[str, Any]
"""A model, seed or test, as manifest.json has it."""


def is_own(path: str) -> bool:
    """Whether a node's file is the site's, as opposed to wardcast's."""
    return not path.startswith(COPY_FOLDER)


def group_of(node: Node) -> str:
    """Return the Dagster group of a model or seed."""
    if is_own(node["original_file_path"]):
        return "site"
    return "seeds" if node["resource_type"] == "seed" else node["fqn"][1]


@cache
def package_files() -> Files:
    return _read(PACKAGE_FOLDER, "**/*")


def own_files(site: Site) -> Files:
    for path in (path for pattern in _UNSUPPORTED for path in site.folder.glob(pattern)):
        raise ConfigurationError(
            f"Remove {path}. A site cannot have dbt snapshots or packages, since `wardcast forget` "
            "could not erase what they build."
        )
    files: Files = {}
    for kind in _KINDS:
        files |= _read(site.folder, f"{kind}s/**/*")
    for name, content in files.items():
        try:
            files[name] = content.decode("utf-8-sig").encode()
        except UnicodeDecodeError:
            raise ConfigurationError(
                f"{site.folder / name} is not text in UTF-8. Save it as UTF-8."
            ) from None
    return files


def wardcast_files(site: Site, own: Files) -> Files:
    """Return dbt_project.yml, and the package's files for this site's source alone."""
    source = source_of(site)
    others = {each.dbt_folder for each in SOURCES.values() if each is not source}
    others |= {"derived"} if source.is_contract else set()
    files = {
        f"{COPY_FOLDER}/{name}": _BLOOD_TESTS_MARK.sub(_blood_test_columns, content)
        for name, content in package_files().items()
        if "/" in name and others.isdisjoint(name.split("/"))
    }
    files[f"{COPY_FOLDER}/models/input.yml"] = as_yaml({"sources": [_input_source(site)]}).encode()
    project = _package_project()
    project = project | {f"{kind}-paths": [f"{COPY_FOLDER}/{kind}s", f"{kind}s"] for kind in _KINDS}
    project["vars"] = project["vars"] | _graph_variables(site, own)
    return files | {"dbt_project.yml": _HEADER + as_yaml(project).encode()}


def profile(site: Site, target: dict[str, Any]) -> bytes:
    output = {"schema": site.settings.warehouse.schema_prefix + "staging", **target}
    if "path" in output:
        # Not an absolute path, which would lead a copy of the site to the original's warehouse.
        output["path"] = "{{ var('project_folder', '.') }}/" + Path(output["path"]).name
    return _HEADER + as_yaml({"wardcast": {"target": "site", "outputs": {"site": output}}}).encode()


def write_files(folder: Path, files: Files) -> None:
    """Write the files that differ, each whole or not at all."""
    for name, content in files.items():
        path = folder / name
        stored = path.read_bytes() if path.exists() else None
        if stored == content:
            continue
        if stored and content.startswith(_HEADER) and not stored.startswith(_HEADER):
            raise ConfigurationError(f"wardcast must write {path}. Move yours out of the way.")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.draft")
        draft.write_bytes(content)
        draft.replace(path)


def refresh(site: Site, folder: Path, files: Files) -> None:
    """Write the project's files, and remove copies that an earlier version or source left."""

    def is_ours_to_write(name: str) -> bool:
        if folder != site.folder or name == "dbt_project.yml" or not is_own(name):
            return True
        # The site's own file may have been edited since it was read, and must stay so.
        # Only an editor's byte order mark is removed, which dbt would pass on to the warehouse.
        path = folder / name
        return path.exists() and path.read_bytes() == BOM_UTF8 + files[name]

    write_files(folder, {name: files[name] for name in filter(is_ours_to_write, files)})
    for path in (folder / COPY_FOLDER).rglob("*.*"):
        if path.is_file() and path.relative_to(folder).as_posix() not in files:
            path.unlink()


def as_yaml(content: dict[str, Any]) -> str:
    """JSON is not quite YAML, which refuses its escapes for an emoji and some bare characters."""
    plain = json.loads(json.dumps(content, default=str))
    return yaml.safe_dump(plain, sort_keys=False)


def _read(folder: Path, pattern: str) -> Files:
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.glob(pattern))
        if path.suffix in _SUFFIXES and not path.name.startswith(".") and path.is_file()
    }


@cache
def _package_project() -> dict[str, Any]:
    project: dict[str, Any] = yaml.safe_load(package_files()["dbt_project.yml"])
    return project


def _graph_variables(site: Site, own: Files) -> dict[str, Any]:
    """Return the variables that parsing needs. Sites that agree on them share a parsed project."""
    source, mapping = source_of(site), mapping_of(site)
    models = {Path(name).stem for name in own if re.fullmatch(r"models/.*\.(sql|py)", name)}
    origins = mapping.parts if mapping else {}
    return {
        "source": source.dbt_folder,
        "source_has_labels": source.labels_observations,
        "source_has_plain_rows": source.is_contract or source.has_mapping,
        "schema_prefix": site.settings.warehouse.schema_prefix,
        "contract": {
            table.name: {"columns": table.columns, "key": table.key} for table in CONTRACT
        },
        "input_tables": {table.name: table.counted_by for table in tables_of(site)},
        "mapped_from": {
            name: [[part["table"], part["model"]] for part in parts]
            for name, parts in origins.items()
        },
        # A row that leaves a site's own model gives no sign, so what is made of one is not kept.
        "kept_tables": [name for name, parts in origins.items() if _are_stored(parts)]
        if mapping
        else [table.name for table in CONTRACT if source.keeps_rows or source.is_contract],
        "replaced_tables": [
            table.name for table in CONTRACT if REPLACEMENT_PREFIX + table.name in models
        ],
        "blood_tests": [test["concept"] for test in _blood_tests()],
    }


def _are_stored(parts: list[dict[str, Any]]) -> bool:
    return bool(parts) and all(part["table"] for part in parts)


def _input_source(site: Site) -> dict[str, Any]:
    return {
        "name": source_of(site).dbt_folder or "raw",
        "schema": site.settings.warehouse.schema_prefix + "raw",
        "tables": [
            {
                "name": table.name,
                "identifier": table.raw_name,
                "description": "Every version of each input row, as text.",
                "config": {"meta": {"dagster": {"asset_key": ["raw", table.raw_name]}}},
            }
            for table in tables_of(site)
        ],
    }


def _blood_tests() -> list[dict[str, str]]:
    """Return the concepts with a `_latest` feature. Oxygenation is summarised as a vital sign."""
    return [
        row
        for row in seed_rows("concepts")
        if row["kind"] == "blood"
        and row["stored_as"] == row["concept"]
        and row["concept"] not in ("pao2", "pf_ratio")
    ]


def _blood_test_columns(mark: re.Match[bytes]) -> bytes:
    """dbt's YAML has no loops, and a contract must name every column."""
    columns = [
        {
            "name": f"{test['concept']}_latest",
            "data_type": "double precision",
            "description": f"Latest {test['label']} in 48 h ({test['unit']}).",
        }
        for test in _blood_tests()
    ]
    return b"\n".join(mark[1] + b"- " + json.dumps(column).encode() for column in columns)
