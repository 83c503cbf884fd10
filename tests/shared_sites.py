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

import copy
import hashlib
import pickle
import shutil

from filelock import FileLock

from tests.sites import SiteUnderTest


class Sites:
    """Makes sites on one engine. `postgres` is this worker's server, or None for DuckDB."""

    def __init__(self, store, tmp_path_factory, postgres=None):
        self.engine = "postgres" if postgres else "duckdb"
        self._store = store / self.engine
        self._store.mkdir(parents=True, exist_ok=True)
        self._tmp_path_factory = tmp_path_factory
        self._postgres = postgres
        self._originals = {}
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
        original = self._original(recipe, arguments)
        url = self._postgres and self._postgres.new_database(template=_database(original))
        return self._placed(original, original.folder, url)

    def shared(self, recipe, *arguments):
        """Return one copy to every caller, for tests that only read."""
        name = _name(recipe, arguments)
        if name not in self._shared:
            self._shared[name] = self.copy(recipe, *arguments)
        return self._shared[name]

    def _original(self, recipe, arguments):
        name = _name(recipe, arguments)
        if name not in self._originals:
            saved = self._store / name
            with FileLock(self._store / f"{name}.lock"):
                if (saved / "site.pickle").exists():
                    self._originals[name] = self._restore(saved)
                else:
                    site = self._originals[name] = recipe(self, *arguments)
                    self._save(site, saved)
        return self._originals[name]

    def _save(self, site, saved):
        shutil.rmtree(saved, ignore_errors=True)
        shutil.copytree(site.folder, saved / "site")
        # Each worker has a server of its own, because some tests restart or reconfigure it.
        if self._postgres:
            (saved / "dump.sql").write_bytes(self._postgres.dump(_database(site)))
        (saved / "site.pickle").write_bytes(pickle.dumps(site))

    def _restore(self, saved):
        url = self._postgres and self._postgres.restore((saved / "dump.sql").read_bytes())
        return self._placed(pickle.loads((saved / "site.pickle").read_bytes()), saved / "site", url)

    def _placed(self, original, files, url):
        site = copy.deepcopy(original)
        site.folder = shutil.copytree(files, self.folder())
        if site.input.is_relative_to(original.folder):
            site.input = site.folder / site.input.relative_to(original.folder)
        if url:
            site.edit_settings(site.site.settings.warehouse.url, url)
        return site


def _name(recipe, arguments):
    assert "<" not in recipe.__qualname__, "A recipe must be a module-level function"
    digest = hashlib.sha256(repr(arguments).encode()).hexdigest()[:8]
    return f"{recipe.__module__}.{recipe.__qualname__}.{digest}"


def _database(site):
    return site.site.settings.warehouse.url.rpartition("/")[2]
