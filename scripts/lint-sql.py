"""Lint the dbt project with sqlfluff: all of it, or the files whose paths hold an argument.

A macro has no SQL of its own to parse, so its SQL is linted where the models expand it.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import yaml
from sqlfluff.core import FluffConfig, Linter

from orchestration.core.site import Site, parse_settings
from orchestration.ingest.sources import SOURCES
from orchestration.transform import project
from orchestration.transform.variables import site_variables

ROOT = Path(__file__).parents[1]
# Jinja decides the layout and aliases of what a macro expands to, and dbt quotes every relation.
NOT_IN_MACROS = ("layout.", "structure.", "aliasing.", "references.quoting")
# Spacing takes half the time on expanded SQL, so it is checked on the files as they are written.
AS_WRITTEN = {
    "templater": "jinja",
    "rules": "jinja,layout.spacing,layout.start_of_file,layout.end_of_file",
    "exclude_rules": "",
    "ignore": "templating,parsing",
}


def write_project(folder: Path) -> None:
    """Write one project that holds every source's models, and an example mapping."""
    shutil.copy(ROOT / "tests/sql/sources/hospital_mapping.toml", folder / "mapping.toml")
    paths = f"\n[sqlfluff:templater:dbt]\nproject_dir = {folder}\nprofiles_dir = {folder}\n"
    (folder / ".sqlfluff").write_text((ROOT / ".sqlfluff").read_text() + paths)
    files: project.Files = {}
    variables: dict[str, object] = {}
    for name in SOURCES:
        document = {"timezone": "Europe/London", "population": "covid"}
        site = Site(
            folder, parse_settings(document | {"input": {"path": ".", "source": name}}, name)
        )
        own = project.wardcast_files(site, {})
        own[f"models/{name}.yml"] = own.pop(f"{project.COPY_FOLDER}/models/input.yml")
        settings = yaml.safe_load(own["dbt_project.yml"])
        found = settings["vars"] | site_variables(site)
        variables = found | {key: value for key, value in variables.items() if value}
        files |= own
    settings["vars"] = variables | {"source": None}
    files["dbt_project.yml"] = project.as_yaml(settings).encode()
    project.write_files(folder, files | {"profiles.yml": project.profile(site, {"type": "duckdb"})})


def violations(folder: Path, kind: str, **overrides: str) -> list[str]:
    config = FluffConfig.from_path(str(folder), overrides=overrides)
    copies = folder / project.COPY_FOLDER
    paths = [str(path) for path in sorted(copies.glob(f"{kind}/**/*.sql"))]
    paths = [path for path in paths if any(part in path for part in sys.argv[1:] or [""])]
    found = []
    for linted in Linter(config).lint_paths(tuple(paths), retain_files=True).paths if paths else []:
        for file in linted.files:
            for each in file.get_violations():
                segment, rule = getattr(each, "segment", None), each.to_dict()["name"]
                in_macro = segment is not None and not segment.pos_marker.is_literal()
                if not (in_macro and rule.startswith(NOT_IN_MACROS)):
                    place = f"dbt_project/{Path(file.path).relative_to(copies)}:{each.line_no}"
                    found.append(f"{place}: {rule} {each.desc()}{' (in a macro)' * in_macro}")
    return found


with tempfile.TemporaryDirectory() as scratch:
    write_project(Path(scratch))
    problems = violations(Path(scratch), "models") + violations(Path(scratch), "*", **AS_WRITTEN)
print("\n".join(problems) or "The SQL is clean.")
sys.exit(bool(problems))
