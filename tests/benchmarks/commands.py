"""The other commands and sources."""

import shutil
from datetime import timedelta

from orchestration.synthetic import Hospital
from tests.benchmarks.harness import median_of, python, report, wardcast
from tests.sql.sources import writers

_SELECT_ONE = {
    "duckdb": "import duckdb; duckdb.connect().execute('select 1').fetchall()",
    "postgres": "import psycopg, sys; psycopg.connect(sys.argv[1]).execute('select 1').fetchall()",
}
_SOURCE_SIZES = (200, 2_000)


def quick_commands(bench, engine):
    site, _ = bench.first_run(engine, bench.sizes[-1])
    admission = site.value("select min(admission_id) from ward_board")
    floor = median_of(9, lambda: python(_SELECT_ONE[engine], site.site.settings.warehouse.url))
    for command in (
        ["status"],
        ["explain", admission],
        ["sql", "select ward, count(*) from ward_board group by ward"],
    ):
        seconds = median_of(9, lambda command=command: wardcast(site, *command))
        report(f"{engine}, {command[0]} / starting Python and select 1", seconds, floor, 4)


def other_sources(bench, engine):
    """Each form of one hospital against its native files, at two sizes."""
    if engine != bench.engines[0]:
        return
    for size in _SOURCE_SIZES:
        hospital = Hospital(size, bench.seed, writers.END)
        tables = writers.native_tables(bench.new_folder("tables"), hospital)
        seconds, again, scores = {}, {}, set()
        for source in ("native", "mapped", "omop", "fhir"):
            terms = writers.TERMS if source in ("omop", "fhir") else {}
            site = bench.new_site(engine, source, input={"source": source, "terms": terms})
            getattr(writers, f"write_{source}")(tables, site)
            seconds[source] = wardcast(site, "run", "--as-of", writers.END.isoformat()).seconds
            later = (writers.END + timedelta(hours=2)).isoformat()
            again[source] = wardcast(site, "run", "--as-of", later).seconds
            scores.add(tuple(site.row("select count(*), sum(points) from scores").values()))
            shutil.rmtree(site.folder)
            if source != "native":
                work = f"{engine}, first run of {size:,} admissions as {source} / native"
                report(work, seconds[source], seconds["native"])
                report(f"{engine}, its next run / native", again[source], again["native"])
        assert len(scores) == 1


def slow_commands(bench, engine):
    if engine != bench.engines[0]:
        return
    small, middle, _ = bench.sizes
    sites = [bench.first_run(engine, size)[0] for size in (middle, small)]
    published = sites[0].value("select release_id from releases where origin = 'published'")
    for command in (["inspect"], ["report"], ["validate", published], ["fit", "all"]):
        seconds = (wardcast(site, *command).seconds for site in sites)
        work = f"{engine}, {command[0]} with {middle:,} / {small:,} admissions"
        report(work, *seconds, 1.2 * middle / small)
