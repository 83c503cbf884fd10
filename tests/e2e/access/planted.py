"""A site with ids, values and passwords that could be nothing else, and the search for them."""

import os
import re
import stat
import sys
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.e2e.job.wards import admission, day, observation, rounds

WARDCAST = Path(sys.executable).with_name("wardcast")
# The quotes defeat any attempt to blank what an error has put in quotes.
INPATIENTS = [f"o'\"zqxj{number}" for number in range(30)]
PASSWORD = "pw-kvwq'{{ 7"
PASSWORDS = re.compile(rb"kvwq")
PATIENT_DATA = re.compile(rb"zqxj|\b(6\.283185|31415\.92|2718281828|1931-07-19)", re.IGNORECASE)
HEADER = "admission_id,patient_id,code,value,observed_at\n"
ROW = "zqxj-file,patient-zqxj,urea,6.283185,2025-03-01 06:00\n"
BAD_FILES = {
    "observations_headless.csv": (ROW * 3).encode(),
    "observations_cut.csv": (HEADER + ROW + ROW[:30]).encode(),
    "observations_latin.csv": (HEADER + ROW.replace("file", "é")).encode("latin-1"),
    "observations_dates.csv": (HEADER + ROW.replace("2025-03-01", "01/03/2025")).encode(),
    "observations_text.csv.gz": ROW.encode(),
    "observations_text.parquet": f"PAR1{ROW}PAR1".encode(),
    "observations_text.xlsx": ROW.encode(),
}


def deliver_planted(site):
    first = INPATIENTS[0]
    site.deliver(
        patients=[
            {"patient_id": f"patient-{name}", "sex": "zqxj-sex", "birth_date": "1931-07-19"}
            for name in INPATIENTS
        ],
        admissions=[
            *map(admission, INPATIENTS),
            admission("2718281828"),
            admission("zqxj-backwards", discharged_at=day(-1)),
            admission("zqxj-undated", admitted_at="zqxj-time"),
        ],
        observations=[
            *rounds(0, 0, INPATIENTS),
            observation(first, "urea", 6.283185, day(0, -1), unit="mmol/L"),
            observation(first, "heart_rate", 31415.92, day(0, -2)),
            observation(first, "spo2", "zqxj-value", day(0, -2)),
            observation(first, "zqxj-code", 1, day(0, -2)),
            observation(first, "crp", 6.283185, day(0, -2), unit="zqxj-unit"),
            observation("zqxj-nobody", "spo2", 95, day(0, -2)),
        ],
        ward_stays=[
            {"admission_id": name, "ward": "North", "bed": "zqxj-bed", "started_at": day(0, -3)}
            for name in INPATIENTS
        ],
    )
    (site.input / "observations_ragged.csv").write_text(HEADER + ROW + "zqxj,ragged\n" + ROW)


def database_with_password(postgres, role):
    """A new database's URL, for a superuser who gets in only with the planted password."""
    url = postgres.new_database()
    rules = postgres.folder / "data" / "pg_hba.conf"
    rules.write_text(f"host all {role} 127.0.0.1/32 scram-sha-256\n{rules.read_text()}")
    with psycopg.connect(url, autocommit=True) as connection:
        password = psycopg.sql.quote(PASSWORD)
        connection.execute(f"create role {role} superuser login password {password}")
        connection.execute("select pg_reload_conf()")
    return f"postgresql://{role}@{url.partition('@')[2]}"


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def leaks(texts, pattern):
    """Each text that holds something planted, with the words around the first find."""
    found = {name: pattern.search(text) for name, text in texts.items()}
    return {
        name: match.string[max(match.start() - 150, 0) : match.end() + 50]
        for name, match in found.items()
        if match
    }


def open_to_others(folder):
    return [
        f"{stat.filemode(mode)} {path}"
        for path in (folder, *folder.rglob("*"))
        if (mode := path.lstat().st_mode) & 0o077 and not path.is_symlink()
    ]


@contextmanager
def lax_umask():
    before = os.umask(0)
    try:
        yield
    finally:
        os.umask(before)
