"""A site's dbt project: the common models, its source's, and any SQL of its own."""

import json
import shutil
from pathlib import Path

from orchestration.core.site import Site
from orchestration.ingest.mapping.plan import read_plan
from orchestration.ingest.sources import SOURCES

_MAPPED = "models/sources/mapped"


def site_files(site: Site) -> dict[str, str]:
    """What a mapped site adds to the project, by path. It settles the shape of the graph."""
    if site.settings.input.source != "mapped":
        return {}
    plan = read_plan(site)
    readers = {
        name: [part["table"] or f"model {part['model']}" for part in parts]
        for name, parts in plan.parts.items()
    }
    source = {
        "name": "mapped",
        "description": "The columns of the site's own tables that its mapping names, as text.",
        "schema": "{{ var('schema_prefix', '') }}raw",
        "config": {"meta": {"read_into": readers}},
        "tables": [
            {
                "name": table.name,
                "identifier": table.raw_name,
                "config": {"meta": {"dagster": {"asset_key": ["raw", table.raw_name]}}},
            }
            for table in plan.tables
        ],
    }
    return {
        f"{_MAPPED}/sources.yml": json.dumps({"sources": [source]}),
        **{f"{_MAPPED}/site/{name}.sql": sql for name, sql in plan.site_sql.items()},
    }


def assemble(project: Path, folder: Path, source: str, added: dict[str, str]) -> None:
    others = {name.replace("-", "_") for name in SOURCES if name != source}
    if source == "native":
        others.add("derived")
    shutil.copytree(
        project,
        folder,
        ignore=shutil.ignore_patterns("target", "logs", "__pycache__", *others),
        # The installed files may be read-only.
        copy_function=shutil.copyfile,
    )
    for made in (folder, *folder.rglob("*/")):
        made.chmod(0o700)
    for name, text in added.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
