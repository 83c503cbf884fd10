"""Carrying out what the register asks. Every step can be stopped, and is taken up again."""

from collections import defaultdict
from collections.abc import Callable

from orchestration.core.errors import UNPURGED
from orchestration.core.site import Site
from orchestration.ingest.erasure.files import remove_scratch
from orchestration.ingest.erasure.finding import find_traces
from orchestration.ingest.erasure.merges import add_merged_ids
from orchestration.ingest.erasure.register import (
    Entry,
    Register,
    Request,
    applied_entries,
    missing_from,
    open_register,
)
from orchestration.ingest.erasure.rows import erase
from orchestration.ingest.history import create_history_tables
from orchestration.ledger.reader_file import refresh_reader_file
from orchestration.pages.reports.morning import write_morning_report
from orchestration.warehouse import Warehouse


def finish_erasures(
    site: Site,
    warehouse: Warehouse,
    say: Callable[[str], None] = lambda text: None,
    *,
    must_purge: bool = False,
) -> bool:
    """Call with the site's lock, after `migrate`. Returns whether there was anything to do.

    Bytes that cannot be purged yet are no reason to stop scoring, unless `must_purge`.
    """
    register = open_register(site, warehouse)
    if register is None:
        return False
    waiting: dict[Request, list[Entry]] = defaultdict(list)
    for entry in missing_from(applied_entries(warehouse), register.entries):
        waiting[entry.request].append(entry)
    for request, entries in sorted(waiting.items()):
        say("Erasing a forgotten patient's rows")
        create_history_tables(warehouse)
        with warehouse.transaction():
            entries += add_merged_ids(site, warehouse, register, entries, request)
            traces = find_traces(site, warehouse, register, entries)
            entries += register.add("admission", traces.admissions, request)
            erase(site, warehouse, traces, request, entries)
    if register != Register.read(site.erasures_file):
        register.save(site.erasures_file)
    if not warehouse.execute("select 1 from {ledger}.erasures where not is_purged"):
        return False
    site.unpurged_mark.touch()
    # What people read comes first, since the rest may be slow or held up.
    _renew_readers_files(site, warehouse, say)
    try:
        say("Rewriting the warehouse without the erased rows")
        warehouse.purge(say)
    except Exception:
        if must_purge:
            raise
        say(f"Warning: {UNPURGED}")
        return True
    remove_scratch(site)
    warehouse.execute("update {ledger}.erasures set is_purged = true where not is_purged")
    site.unpurged_mark.unlink(missing_ok=True)
    return True


def _renew_readers_files(site: Site, warehouse: Warehouse, say: Callable[[str], None]) -> None:
    say("Writing the readers' files and the morning report anew")
    refresh_reader_file(site, warehouse, afresh=True)
    write_morning_report(site)
