"""Sites that are built once in a test session, for all workers, and handed out as copies.

A recipe is a module-level function that takes a `Sites` and returns a `SiteUnderTest`:

    def ward(sites):
        site = sites.new(timezone="Europe/London")
        site.deliver(...)
        site.run()
        return site

    def test_something(sites):
        site = sites.copy(ward)

A recipe may start from `sites.copy(another_recipe)`. Attributes that it sets on the site are
pickled and reach every copy. It must keep its files in the site's folder, and create no roles.
"""

import hashlib
import pickle
import shutil

from filelock import FileLock

from orchestration.warehouse import connect
from tests.sites import SiteUnderTest


class Sites:
    """Makes sites on one engine. `postgres` is this worker's server, or None for DuckDB."""

    def __init__(self, store, tmp_path_factory, postgres=None):
        self.engine = "postgres" if postgres else "duckdb"
        self._store = store / self.engine
        self._store.mkdir(parents=True, exist_ok=True)
        self._tmp_path_factory = tmp_path_factory
        self._postgres = postgres
        self._templates = {}
        self._shared = {}

    def folder(self):
        """Return a path for a new site. It does not exist yet."""
        return self._tmp_path_factory.mktemp("site") / "site"

    def url(self):
        """Return the URL of an empty warehouse, which is None for DuckDB."""
        return self._postgres and self._postgres.new_database()

    def new(self, **settings):
        """Return an empty site. The settings are those of `SiteUnderTest.create`."""
        return SiteUnderTest.create(self.folder(), self.url(), **settings)

    def copy(self, recipe, *arguments):
        """Return an independent copy of the site that `recipe(self, *arguments)` builds."""
        saved, template = self._built(recipe, arguments)
        site = pickle.loads((saved / "site.pickle").read_bytes())
        built_in, site.folder = site.folder, shutil.copytree(saved / "site", self.folder())
        if site.input.is_relative_to(built_in):
            site.input = site.folder / site.input.relative_to(built_in)
        if template:
            url = self._postgres.new_database(template)
            site.edit_settings(site.site.settings.warehouse.url, url)
        return site

    def shared(self, recipe, *arguments):
        """Return one copy to every caller, for tests that only read."""
        name = _name(recipe, arguments)
        if name not in self._shared:
            self._shared[name] = self.copy(recipe, *arguments)
        return self._shared[name]

    def _built(self, recipe, arguments):
        """Return the folder in which the site is saved, and its template on this server."""
        name = _name(recipe, arguments)
        saved = self._store / name
        if name not in self._templates:
            with FileLock(self._store / f"{name}.lock"):
                if not (saved / "site.pickle").exists():
                    url = self._save(recipe(self, *arguments), saved)
                else:
                    url = self._postgres and self._postgres.restore(saved / "dump.sql")
            self._templates[name] = url and self._postgres.make_template(_database(url))
        return saved, self._templates[name]

    def _save(self, site, saved):
        shutil.rmtree(saved, ignore_errors=True)
        shutil.copytree(site.folder, saved / "site")
        if url := site.site.settings.warehouse.url:
            # A copy may get this database's name, and would be refused as a second folder.
            with connect(site.site) as warehouse:
                if warehouse.has_table("{ledger}", "home"):
                    warehouse.execute("delete from {ledger}.home")
            # Each worker has a server of its own, because some tests restart or reconfigure it.
            (saved / "dump.sql").write_bytes(self._postgres.dump(_database(url)))
        (saved / "site.pickle").write_bytes(pickle.dumps(site))
        return url


def migrated(sites):
    """The recipe for an empty site whose ledger and views exist."""
    site = sites.new()
    site.promote()
    return site


def _name(recipe, arguments):
    assert "<" not in recipe.__qualname__, "A recipe must be a module-level function"
    digest = hashlib.sha256(repr(arguments).encode()).hexdigest()[:8]
    return f"{recipe.__module__}.{recipe.__qualname__}.{digest}"


def _database(url):
    return url.rpartition("/")[2]
