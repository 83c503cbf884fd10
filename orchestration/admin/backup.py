"""A consistent copy of a site, and a site made again from one."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import tomlkit

from orchestration.core.errors import ConfigurationError, NothingYetError
from orchestration.core.site import (
    ERASURES_FILE,
    SETTINGS_FILE,
    Site,
    parse_settings,
    read_settings,
)
from orchestration.ingest.erasure.register import Register
from orchestration.ingest.withdrawal_list import (
    WITHDRAWALS_FILE,
    WithdrawalList,
    apply_withdrawals,
    copy_among_backups,
    forget_file_times,
    save_withdrawals,
)
from orchestration.ledger.reader_file import refresh_reader_file
from orchestration.ledger.schema import migrate
from orchestration.steps.access import holding
from orchestration.steps.erasures import finish_erasures
from orchestration.steps.scores.takedowns import restate_board
from orchestration.warehouse import adapter_of
from orchestration.warehouse.base import DUMP_FILE

# Under another name, so that a backup cannot be opened as a site with its forgotten patients.
_SAVED_SETTINGS = f"{SETTINGS_FILE}.saved"


def back_up(site: Site, folder: Path) -> None:
    """Copy the site to `folder`, which appears only when whole. The warehouse is not migrated."""
    folder = folder.resolve()
    if folder.exists() or folder.is_relative_to(site.folder):
        raise ConfigurationError("Name a folder that does not exist yet, outside the site's own.")
    adapter_of(site).check_backups()
    left_out = (site.state_folder, site.published_folder, site.input_folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (
        holding(site) as warehouse,
        tempfile.TemporaryDirectory(".partial", folder.name, folder.parent) as scratch,
    ):
        if not warehouse.has_table("{ledger}", "format"):
            raise NothingYetError
        save_withdrawals(site, warehouse, backup_folder=folder.parent)
        draft = Path(scratch, "backup")
        draft.mkdir()
        warehouse.back_up(draft)
        _copy_folder(site.folder, draft, left_out)
        draft.chmod(0o700)
        (draft / SETTINGS_FILE).rename(draft / _SAVED_SETTINGS)
        draft.rename(folder)


def restore(
    backup: Path,
    folder: Path,
    erasures: Path | None,
    url: str | None,
    say: Callable[[str], None],
    withdrawals: Path | None = None,
    none_withdrawn_since: bool = False,
) -> Site:
    """Make a site from a backup. `erasures` and `withdrawals` name its newest lists."""
    if not (backup / _SAVED_SETTINGS).exists():
        raise ConfigurationError(f"{backup} is not a folder that `wardcast backup` made.")
    site = Site(folder.resolve(), read_settings(backup / _SAVED_SETTINGS))
    adapter_of(site).check_backups()
    document = tomlkit.parse((backup / _SAVED_SETTINGS).read_text(encoding="utf-8-sig"))
    if url:
        if site.is_embedded:
            raise ConfigurationError("This is a DuckDB site's backup. Leave out --warehouse.")
        document["warehouse"]["url"] = url
        moved = site.settings.model_dump(include={"warehouse"})["warehouse"] | {"url": url}
        site = Site(
            site.folder, parse_settings(dict(site.settings, warehouse=moved), "--warehouse")
        )
    if (site.folder / SETTINGS_FILE).exists() or site.duckdb_file.exists():
        raise ConfigurationError(
            f"{site.folder} already holds a site. Move it aside, or name a new folder with --site."
        )
    register = _merged_registers(site, [backup / ERASURES_FILE, site.erasures_file, erasures])
    withdrawn = _merged_withdrawals(site, backup, withdrawals, erasures, none_withdrawn_since, say)

    say("Copying the backup")
    adapter_of(site).restore(site, backup)
    left_out = tuple(backup / name for name in (_SAVED_SETTINGS, DUMP_FILE, ERASURES_FILE))
    _copy_folder(backup, site.folder, left_out)
    if register:
        register.save(site.erasures_file)
    withdrawn.save(site.folder / WITHDRAWALS_FILE)
    with holding(site) as warehouse:
        migrate(site, warehouse, adopts=True)
        if count := apply_withdrawals(site, warehouse):
            say(f"Withdrawing again {count:,} files that were withdrawn after the backup")
            restate_board(site, warehouse)
        forget_file_times(site, warehouse)
        if not finish_erasures(site, warehouse, say, must_purge=True):
            refresh_reader_file(site, warehouse, afresh=True)
            for table in warehouse.all_tables():
                warehouse.analyze(table)
    # Last, so that a restore that was cut short is no site.
    (site.folder / SETTINGS_FILE).write_text(tomlkit.dumps(document), encoding="utf-8")
    return site


def _copy_folder(origin: Path, target: Path, left_out: tuple[Path, ...]) -> None:
    def ignored(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name) in left_out]

    shutil.copytree(origin, target, ignore=ignored, dirs_exist_ok=True)


def _merged_registers(site: Site, paths: list[Path | None]) -> Register | None:
    registers = [Register.read(path) for path in paths if path and path.exists()]
    for other in registers:
        if (other.site_id, other.key) != (site.settings.id, registers[0].key):
            raise ConfigurationError(
                f"That {ERASURES_FILE} is another site's. Name the one from this site's folder."
            )
        registers[0].merge(other.entries)
    return next(iter(registers), None)


def _merged_withdrawals(
    site: Site,
    backup: Path,
    named: Path | None,
    erasures: Path | None,
    none_since: bool,
    say: Callable[[str], None],
) -> WithdrawalList:
    """Return the backup's list of withdrawals, merged with every later one that is found."""
    own = backup / WITHDRAWALS_FILE
    joined = WithdrawalList(site_id=site.settings.id, site_folder=site.folder)
    if own.exists():
        joined = WithdrawalList.read(own)
    if named and WithdrawalList.read(named).site_id != site.settings.id:
        raise ConfigurationError(f"{named} is another site's. Name this site's own.")
    folders = [site.folder, joined.site_folder, *([erasures.parent] if erasures else [])]
    places = [
        named,
        copy_among_backups(site, backup.resolve().parent),
        *(folder / WITHDRAWALS_FILE for folder in folders if folder.resolve() != backup.resolve()),
    ]
    lists = [WithdrawalList.read(path) for path in places if path and os.access(path, os.R_OK)]
    later = [each for each in lists if each.site_id == site.settings.id]
    for each in later:
        joined.merge(each.files)
    if not (later or none_since):
        if own.exists():
            raise ConfigurationError(
                "A load that was withdrawn after this backup would count again, and the site's "
                f"newest {WITHDRAWALS_FILE} cannot be found. Name it with --withdrawals or, if no "
                "load was withdrawn since, add --none-withdrawn-since."
            )
        say("This backup is from before withdrawals were listed. Repeat any that came after it")
    return joined
