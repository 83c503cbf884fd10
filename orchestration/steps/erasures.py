"""Carrying out the erasures in the register. If it is stopped, the next writer resumes it."""

from collections import defaultdict
from collections.abc import Callable

from orchestration.core.errors import UNPURGED
from orchestration.core.site import Site
from orchestration.ingest.erasure.files import remove_scratch
from orchestration.ingest.erasure.finding import find_traces
from orchestration.ingest.erasure.merges import add_merged_ids
from orchestration.ingest.erasure.register import (
    Entry,
    ErasureRequest,
    Register,
    applied_entries,
    missing_from,
    open_register,
)
from orchestration.ingest.erasure.rows import erase
from orchestration.ledger.reader_file import refresh_reader_file
from orchestration.pages.reports.morning import write_morning_report
from orchestration.warehouse import Warehouse


def finish_erasures(
    site: Site,
    warehouse: Warehouse,
    say: Callable[[str], None] = lambda text: None,
    *,
    must_purge: bool = False,
    only_new: bool = False,
) -> bool:
    """Call with the site's lock, after `migrate`. Return whether there was anything to do.

    A purge that fails only warns, unless `must_purge`. With `only_new`, one that has failed is not
    tried again unless more rows have been erased since.
    """
    register = open_register(site, warehouse)
    if register is None:
        return False
    waiting: dict[ErasureRequest, list[Entry]] = defaultdict(list)
    for entry in missing_from(applied_entries(warehouse), register.entries):
        waiting[entry.request].append(entry)
    for request, entries in sorted(waiting.items()):
        say("Erasing a forgotten patient's rows")
        with warehouse.transaction():
            entries += add_merged_ids(site, warehouse, register, entries, request)
            traces = find_traces(site, warehouse, register, entries)
            entries += register.add("admission", traces.admissions, request)
            erase(site, warehouse, traces, request, entries)
    if register != Register.read(site.erasures_file):
        register.save(site.erasures_file)
    newest = warehouse.value("select max(erased_at) from {ledger}.erasures where not is_purged")
    mark = site.unpurged_mark
    if not newest or (only_new and mark.exists() and mark.read_text("utf-8") == str(newest)):
        return False
    mark.touch()
    # What people read comes first, since the purge may be slow or blocked.
    say("Writing the readers' files and the morning report anew")
    refresh_reader_file(site, warehouse, afresh=True)
    write_morning_report(site)
    mark.write_text(str(newest), "utf-8")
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
    mark.unlink(missing_ok=True)
    return True
