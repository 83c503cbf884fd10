"""The other commands."""

from tests.benchmarks.harness import median_of, python, report, wardcast

_SELECT_ONE = {
    "duckdb": "import duckdb; duckdb.connect().execute('select 1').fetchall()",
    "postgres": "import psycopg, sys; psycopg.connect(sys.argv[1]).execute('select 1').fetchall()",
}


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
