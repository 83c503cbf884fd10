"""What is stored depends on what was delivered and in what order, and on nothing else."""

import gzip
import itertools
import os
import random
import shutil
from contextlib import contextmanager
from datetime import date, timedelta

import pytest

from orchestration.ingest.load import load_input
from orchestration.warehouse import connect
from tests.e2e.job.comparing import assert_same, contents
from tests.e2e.job.wards import day, open_ward
from tests.sites import SiteUnderTest
from tests.sql.ingest.hospitals import empty_site
from tests.unit.ingest.folders import ADMISSIONS, OBSERVATIONS, put

KEYS = ("a1", "a2", "a3")
DAYS = 7
# Each table's header, its row for a key and a value, and the values that it takes.
TABLES = {
    "observations": (
        OBSERVATIONS,
        f"patient-{{}},respiratory_rate,{{}},{day(1, -1)}\n",
        ("8", "30"),
    ),
    "ward_stays": ("admission_id,ward,started_at\n", f"{{}},{{}},{day(0)}\n", ("East", "West")),
}
# The days run across the end of a month.
NAMINGS = (
    "{table}_{number}.csv",
    "{table}_{date:%Y-%m-%d}.csv",
    "{table}_{date:%d-%m-%Y}.csv",
    "{table}_{date:%d%b%Y}.csv",
    "{date:%Y/%m/%d}/{table}.csv",
)


def deliveries(chance, naming):
    """Each day's files, as name, table and rows. With so few values, old content often returns."""
    days = []
    for number in range(DAYS):
        parts = {"number": number + 7, "date": date(2025, 3, 28) + timedelta(days=number)}
        days.append([])
        for table, (_, _, values) in TABLES.items():
            earlier = [rows for files in days for _, name, rows in files if name == table]
            rows = {key: chance.choice(values) for key in chance.sample(KEYS, chance.randint(1, 3))}
            if earlier and chance.random() < 0.4:
                rows = chance.choice(earlier)
            days[-1].append((naming.format(table=table, **parts), table, rows))
    return days


def last_values(days, table, is_snapshot):
    sent = [rows for files in days for _, name, rows in files if name == table]
    return sent[-1] if is_snapshot else {key: value for rows in sent for key, value in rows.items()}


class Folder:
    """An input folder whose keeper tidies it in every way but changing what was delivered."""

    def __init__(self, site, chance):
        self.site, self._chance = site, chance
        self._seconds = itertools.count(10**9)
        self._files = []

    def deliver(self, files):
        for name, table, rows in files:
            header, row, _ = TABLES[table]
            text = header + "".join(row.format(*each) for each in rows.items())
            self._files.append(self._written(put(self.site, name, text)))

    def tidy(self, all_are_loaded):
        for place, path in enumerate(self._files):
            archived = self.site.input_folder / "archive" / path.relative_to(self.site.input_folder)
            action = self._chance.choice(["pack", "copy", "move", "delete", "leave", "leave"])
            if not path.exists():
                continue
            if action == "pack" and path.suffix == ".csv":
                packed = path.with_suffix(".csv.gz")
                packed.write_bytes(gzip.compress(path.read_bytes(), mtime=place))
                self._files[place] = self._written(packed)
                path.unlink()
            elif action in ("copy", "move") and "archive" not in path.parts:
                archived.parent.mkdir(parents=True, exist_ok=True)
                self._written(shutil.copyfile(path, archived))
                if action == "move":
                    self._files[place] = archived
                    path.unlink()
            elif action == "delete" and all_are_loaded and place > 1:
                path.unlink()
        if self._chance.random() < 0.2:
            # As when the folder is restored by a program that keeps no times.
            for path in sorted(self.site.input_folder.rglob("*.csv*")):
                self._written(path)

    def _written(self, path):
        os.utime(path, (next(self._seconds),) * 2)
        return path


def play(folder, days, load, chance=None):
    """One load a day. With `chance`, days are grouped at random and the folder is tidied."""
    for files in days:
        folder.deliver(files)
        if chance and chance.random() < 0.5:
            folder.tidy(all_are_loaded=False)
        if not chance or chance.random() < 0.4:
            load()
            if chance:
                folder.tidy(all_are_loaded=True)
    load()


@contextmanager
def loader(site):
    put(site, "admissions.csv", ADMISSIONS)
    with connect(site) as warehouse:
        load_ids = itertools.count(1)
        yield warehouse, lambda: load_input(site, warehouse, next(load_ids), lambda _: None)


def stored(warehouse, table):
    """Each file's rows, in the order of the files."""
    columns = {"observations": "patient_id, value", "ward_stays": "admission_id, ward"}[table]
    rows = warehouse.execute(
        f"select dense_rank() over (order by _file_id) as place, {columns}, status"
        f" from {{raw}}.{table} order by 1, 2, 3"
    )
    return [tuple(row.values()) for row in rows]


@pytest.mark.parametrize(
    "seed", [*range(5), *(pytest.param(n, marks=pytest.mark.slow) for n in range(5, 10))]
)
def test_the_raw_tables_depend_only_on_what_was_delivered(sites, seed):
    chance = random.Random(seed)
    days = deliveries(chance, NAMINGS[seed % len(NAMINGS)])
    snapshots = list(TABLES) if seed % 3 == 0 else []
    results = []
    for disorder in (None, chance):
        with loader(site := empty_site(sites, snapshots=snapshots)) as (warehouse, load):
            play(Folder(site, chance), days, load, disorder)
            results.append({table: stored(warehouse, table) for table in TABLES})
    assert results[1] == results[0]
    for table, rows in results[0].items():
        newest = {key.removeprefix("patient-"): (value, status) for _, key, value, status in rows}
        standing = {key: value for key, (value, status) in newest.items() if not status}
        assert standing == last_values(days, table, bool(snapshots))


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_so_do_the_marts_and_scores_even_across_a_restore(tmp_path, new_warehouse, seed):
    chance = random.Random(seed)
    days = deliveries(chance, NAMINGS[seed])
    plain, untidy = (SiteUnderTest.create(tmp_path / name, new_warehouse()) for name in "ab")
    for site in (plain, untidy):
        open_ward(site, 1)
    folder = Folder(plain.site, chance)
    for files in days:
        folder.deliver(files)
    plain.run_steps(day(1))
    rates = plain.rows(
        "select admission_id, set_respiratory_rate as rate from marts.landmark_features"
        " where kind = 'current' and admission_id in ('a1', 'a2', 'a3')"
    )
    assert {row["admission_id"]: f"{row['rate']:g}" for row in rates} == last_values(
        days, "observations", is_snapshot=False
    )

    folder = Folder(untidy.site, chance)
    for files in days[:3]:
        folder.deliver(files)
    untidy.run_steps(day(1))
    own_files = [untidy.folder / name for name in ("models/mine.md", "expectations/notes.txt")]
    for path in own_files:
        path.parent.mkdir(exist_ok=True)
        path.write_text("The site's own")
    assert untidy.cli("backup", tmp_path / "backup").status == 0
    play(folder, days[3:], lambda: None)
    folder.tidy(all_are_loaded=False)
    restored, url = SiteUnderTest(tmp_path / "restored"), new_warehouse()
    options = ["--none-forgotten-since", *["--warehouse", url] * bool(url)]
    assert restored.cli("restore", tmp_path / "backup", *options).status == 0
    assert all((restored.folder / path.relative_to(untidy.folder)).exists() for path in own_files)
    shutil.copytree(untidy.input, restored.input, copy_function=shutil.copyfile)
    restored.run_steps(day(1))
    assert_same(contents(restored), contents(plain))
