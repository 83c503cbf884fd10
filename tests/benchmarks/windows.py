"""Landmark window summaries: the marts' own macros against catabra-pandas's `resample_eav`.

Both get the same clean rows of six vital signs, already in memory or in a table, and the same
landmarks. Both give the last day's mean, minimum and maximum, and the trend, which is that day's
median less the median of the day before.
"""

import pandas as pd
from catabra_pandas import resample_eav
from pandas.testing import assert_frame_equal

from orchestration.transform.dbt import DbtProject
from orchestration.warehouse import connect
from tests.benchmarks.harness import clocked, report

SIGNS = ["heart_rate", "respiratory_rate", "temperature", "spo2", "systolic_bp", "diastolic_bp"]
_DAY = pd.Timedelta(hours=24)
# catabra-pandas knows nothing of report times and corrections, so the rows have neither.
# It is quickest when windows do not overlap, so the as-of times are left out.
_CLEAN = f"""
    create table {{staging}}.clean_rows as
    select stay_number, concept, specimen, value, observed_at, observed_at as available_at,
        superseded_at
    from {{staging}}.int_observations
    where concept in {tuple(SIGNS)} and superseded_at > timestamp '9000-01-01'
        and stay_number is not null;
    create table {{staging}}.clean_series as
    select * from {{staging}}.int_series where kind = 'landmark'"""
_SUMMARIES = f"{{{{ day_summaries('(' ~ observations_by_day({SIGNS}) ~ ')', {SIGNS}) }}}}"
_STAND_INS = {"int_observations": "clean_rows", "int_series": "clean_series"}
_POINTS = """
    select first_point_id + step as point_id, stay_number,
        anchor_at + step * interval '24' hour as stop
    from {staging}.clean_series cross join lateral generate_series(0, last_step) as steps (step)"""


def window_summaries(bench, engine):
    # PostgreSQL is only to match catabra-pandas, which takes minutes at the largest size.
    for size in bench.sizes[1:] if engine == "duckdb" else bench.sizes[1:2]:
        site, _ = bench.first_run(engine, size)
        with connect(site.site) as warehouse:
            warehouse.execute(_CLEAN)
            query = _compiled(site, warehouse)
            for model, table in _STAND_INS.items():
                warehouse.analyze("{staging}." + table)
                query = query.replace(f'"{model}"', table)
            our_seconds = min(_in_the_warehouse(site, warehouse, query) for _ in range(2))
            ours = warehouse.read("select * from {staging}.summaries").to_pandas()
            rows = warehouse.read(
                "select stay_number, concept, observed_at, value from {staging}.clean_rows"
            ).to_pandas()
            points = warehouse.read(_POINTS).to_pandas()
            for table in (*_STAND_INS.values(), "summaries"):
                warehouse.execute("drop table {staging}." + table)
        rows["concept"] = rows["concept"].astype("category")
        their_seconds, theirs = clocked(lambda rows=rows, points=points: _in_catabra(rows, points))
        ours = ours.set_index("point_id").reindex(theirs.index)[theirs.columns]
        assert_frame_equal(ours, theirs, check_dtype=False, rtol=0, atol=2e-6)
        work = (
            f"{engine}, summaries of {len(rows):,} rows at {len(points):,} times / catabra-pandas"
        )
        report(work, our_seconds, their_seconds, 0.1 if engine == "duckdb" else 1)


def _compiled(site, warehouse):
    (result,) = DbtProject(site.site).run(warehouse, ["compile", "--inline", _SUMMARIES], {})
    return result.sql


def _in_the_warehouse(site, warehouse, query):
    warehouse.execute("drop table if exists {staging}.summaries")
    statement = f"create table {{staging}}.summaries as {query}"
    if site.site.engine == "postgres":
        warehouse.execute("set work_mem = '128MB'; set enable_mergejoin = off")
    return clocked(lambda: warehouse.execute(statement))[0]


def _in_catabra(rows, points):
    def resampled(days_back, summaries):
        stop = points["stop"] - days_back * _DAY
        windows = pd.DataFrame(
            {
                ("stay_number", ""): points["stay_number"],
                ("observed_at", "start"): stop - _DAY,
                ("observed_at", "stop"): stop,
            }
        )
        return resample_eav(
            rows,
            windows,
            dict.fromkeys(SIGNS, summaries),
            entity_col="stay_number",
            time_col="observed_at",
            attribute_col="concept",
            value_col="value",
            include_start=False,
            include_stop=True,
        )

    last, before = resampled(0, ["mean", "min", "max", "median"]), resampled(1, ["median"])
    columns = {}
    for sign in SIGNS:
        columns |= {f"{sign}_{name}": last[sign, name] for name in ("mean", "min", "max")}
        columns[f"{sign}_trend"] = last[sign, "median"] - before[sign, "median"]
    return pd.DataFrame(columns).set_axis(points["point_id"])
