"""Which folder may write to a server's warehouse. A copy of a site has the original's id."""

import getpass
import os
import socket

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.warehouse import Warehouse


def refuse_copied_site(site: Site, warehouse: Warehouse) -> None:
    """Refuse a copy of the site's folder, told by its inode, which a rename or mount keeps.

    A folder that is put back at the same path of the same host is the site too. A database under
    another name is itself a copy, and belongs to the first folder that writes to it.
    """
    if site.is_embedded:
        return
    here = _this_folder(site, warehouse)
    homes = warehouse.execute("select * from {ledger}.home")
    home = homes[0] if homes else {}
    differs = {name for name, value in here.items() if home.get(name) != value}
    if "database_name" in differs:
        adopt(site, warehouse)
    elif "inode" in differs and differs & {"host", "path"}:
        raise ConfigurationError(
            f"This warehouse belongs to the site in {home['path']} on {home['host']}, and this "
            "folder is a copy. Give the copy its own database or warehouse.schema_prefix, and a "
            "new id. If the site has moved here, use `wardcast adopt`."
        )
    elif differs:
        warehouse.execute(
            "update {ledger}.home set host = :host, path = :path, inode = :inode",
            **{name: here[name] for name in ("host", "path", "inode")},
        )


def adopt(site: Site, warehouse: Warehouse) -> None:
    """Make this folder the warehouse's own. The earlier one is refused from then on."""
    with warehouse.transaction():
        warehouse.execute("delete from {ledger}.home")
        warehouse.insert(
            "{ledger}.home",
            **_this_folder(site, warehouse),
            adopted_at=now(),
            adopted_by=getpass.getuser(),
        )


def _this_folder(site: Site, warehouse: Warehouse) -> dict[str, str]:
    folder = site.folder
    return {
        "database_name": str(warehouse.value("select current_catalog")),
        "host": socket.gethostname(),
        "path": os.fsencode(folder).decode(errors="backslashreplace"),
        "inode": str(folder.stat().st_ino),
    }
