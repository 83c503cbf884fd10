"""First and daily runs of each source, on the native extracts in that source's form.

The tests' writers go row by row, which at these sizes would take hours, so these forms are SQL.
"""

import shutil

import duckdb
import psycopg

from orchestration.ingest.contract import CONTRACT
from tests.benchmarks.harness import medians_in_turn, report, wardcast
from tests.benchmarks.runs import read_as_text

_MACROS = """
    create macro number(id) as substr(id, 2);
    create macro row_id(a, b, c) as cast(hash(a, b, c) >> 2 as varchar);
    create macro link(kind, id) as case when id is not null then {reference: kind || '/' || id} end;
    create macro coded(code, system := 'urn:local') as {coding: [{system: system, code: code}]};
    create macro instant(time) as replace(time, ' ', 'T');
    create view results as
        select *, coalesce(observation_id, row_id(patient_id, code, observed_at)) as id
        from observations;
"""
_OWNERS = "number(patient_id) as person_id, number(admission_id) as visit_occurrence_id"


def _span(name, start, end):
    return f"""{start}[:10] as {name}_start_date, {start} as {name}_start_datetime,
        coalesce({end}, {start})[:10] as {name}_end_date, {end} as {name}_end_datetime,
        if({end} is null, 32220, 32817) as {name}_type_concept_id"""


_OMOP = {
    "person": """select number(patient_id) as person_id, 0 as gender_concept_id,
        sex as gender_source_value, birth_date[:4] as year_of_birth from patients""",
    "visit_occurrence": f"""select {_OWNERS}, 9201 as visit_concept_id, admission_type, specialty,
        {_span("visit", "admitted_at", "discharged_at")}, outcome as discharged_to_source_value
        from admissions where status is null""",
    "care_site": "select row_id(ward, 0, 0) as care_site_id, ward as care_site_name from wards",
    "visit_detail": f"""select row_id(admission_id, started_at, 0) as visit_detail_id, {_OWNERS},
        if(level_of_care = 'icu', 32037, 9201) as visit_detail_concept_id,
        {_span("visit_detail", "started_at", "ended_at")}, row_id(ward, 0, 0) as care_site_id
        from ward_stays inner join owners using (admission_id) where status is null""",
    "measurement": f"""select row_id(id, 0, 0) as measurement_id, {_OWNERS},
        0 as measurement_concept_id, observed_at[:10] as measurement_date,
        observed_at as measurement_datetime, code as measurement_source_value,
        value as value_source_value, unit as unit_source_value, available_at, specimen
        from results where status is distinct from 'cancelled'""",
    "condition_occurrence": f"""select row_id(admission_id, code, patient_id) as
        condition_occurrence_id, {_OWNERS}, 0 as condition_concept_id, recorded_at as available_at,
        '2020-01-01' as condition_start_date, code as condition_source_value from diagnoses""",
    "drug_exposure": f"""select row_id(admission_id, drug, given_at) as drug_exposure_id, {_OWNERS},
        0 as drug_concept_id, given_at[:10] as drug_exposure_start_date,
        given_at as drug_exposure_start_datetime, drug as drug_source_value, dose as quantity,
        unit as dose_unit_source_value, route as route_source_value
        from medications inner join owners using (admission_id) where status is null""",
}
_SUBJECT = "link('Patient', patient_id) as subject"
_FHIR = {
    "Patient": "select patient_id as id, birth_date as birthDate, sex as gender from patients",
    "Encounter": f"""select admission_id as id, {_SUBJECT}, {{code: 'IMP'}} as class,
        if(discharged_at is null, 'in-progress', 'finished') as status,
        {{start: instant(admitted_at), "end": instant(discharged_at)}} as period,
        {{dischargeDisposition: {{text: outcome}}}} as hospitalization
        from admissions where status is null""",
    "Observation": f"""select id, {_SUBJECT}, link('Encounter', admission_id) as encounter,
        coalesce(status, 'final') as status, instant(observed_at) as effectiveDateTime,
        coded(code, system := if(code < 'A', 'http://loinc.org', 'urn:local')) as code,
        instant(available_at) as issued, concat_ws(' ', value, unit) as valueString,
        {{display: specimen}} as specimen from results""",
    "Condition": f"""select row_id(admission_id, code, patient_id) as id, {_SUBJECT},
        link('Encounter', admission_id) as encounter, instant(recorded_at) as recordedDate,
        coded(code, system := 'http://hl7.org/fhir/sid/icd-10') as code from diagnoses""",
    "MedicationAdministration": f"""select row_id(admission_id, drug, given_at) as id, {_SUBJECT},
        link('Encounter', admission_id) as context, 'completed' as status,
        {{text: drug}} as medicationCodeableConcept, instant(given_at) as effectiveDateTime,
        {{dose: {{value: dose, unit: unit}}, route: {{text: route}}}} as dosage
        from medications inner join owners using (admission_id) where status is null""",
}


def _files_of(table, files):
    return [path for path in files if path.name.startswith(f"{table.name}_2")]


def _write_converted(site, source, extracts, day):
    with duckdb.connect() as database:
        for table in CONTRACT:
            paths = list(map(str, _files_of(table, extracts[day])))
            database.read_csv(paths, all_varchar=True, header=True).create_view(table.name)
        stays = [str(path) for files in extracts for path in files if "admissions_" in path.name]
        database.read_csv(stays, all_varchar=True).select(
            "admission_id, patient_id"
        ).distinct().create_view("owners")
        database.execute(_MACROS)
        for name, query in (_OMOP if source == "omop" else _FHIR).items():
            path, options = site.input / f"{name}_{day}.csv", "header"
            if source == "fhir":
                # Merging into an empty object drops the nulls, which FHIR does not allow.
                rows = f"(select '{name}' as resourceType, * from ({query}))"
                query = f"select json_merge_patch('{{}}', to_json(rows)) from {rows} as rows"
                path, options = path.with_suffix(".ndjson"), "format csv, header false, quote ''"
            database.execute(f"copy ({query}) to '{path}' ({options})")


def _write_mapped(site, files):
    mapping = ""
    for table in CONTRACT:
        paths = _files_of(table, files)
        for path in paths:
            shutil.copy2(path, site.input)
        with paths[0].open() as file:
            columns = file.readline().strip().replace('"', "").split(",")
        mapping += f'[[{table.name}]]\ntable = "{table.name}"\n'
        mapping += "".join(f'{name} = "{name}"\n' for name in columns)
    (site.folder / "mapping.toml").write_text(mapping)


def _write_tables(url, files):
    """Rows are edited in place, and a counter marks each insert and edit."""
    with psycopg.connect(url, autocommit=True) as database:
        for table in CONTRACT:
            for path in _files_of(table, files):
                with path.open("rb") as file:
                    names = file.readline().decode().strip()
                    columns = f"{names.replace(',', ' text,')} text"
                    database.execute(
                        f"create table if not exists {table.name}"
                        f" ({columns}, edit bigserial unique);"
                        f" drop table if exists fresh; create temp table fresh ({columns})"
                    )
                    with database.cursor().copy("copy fresh from stdin (format csv)") as copy:
                        while block := file.read(2**20):
                            copy.write(block)
                if not table.holds_observations:
                    key = ", ".join(f"coalesce({name}, '')" for name in table.key)
                    database.execute(
                        f"delete from {table.name} where ({key}) in (select {key} from fresh)"
                    )
                database.execute(f"insert into {table.name} ({names}) select * from fresh")
        database.execute("vacuum analyze")


def _runs(bench, engine, source, size):
    """Return a new site, and the seconds of its first and daily runs, each run when asked for."""
    extracts, settings = bench.extracts(size), {"source": source}
    if source == "database":
        changes = {table.name: "edit" for table in CONTRACT}
        settings = {"path": bench.new_database(), "change_columns": changes}
    site = bench.new_site(engine, source, input=settings)

    def run(day):
        if source == "database":
            _write_tables(settings["path"], extracts[day])
        elif source == "mapped":
            _write_mapped(site, extracts[day])
        else:
            _write_converted(site, source, extracts, day)
        return wardcast(site, "run", "--as-of", "latest").seconds

    return site, map(run, range(len(extracts)))


def _inpatients(site):
    census = site.row(
        "select count(*) as inpatients, count(news2_points) as scored from ward_board"
    )
    assert census["scored"] > 0.8 * census["inpatients"], census
    return census["inpatients"]


def source_runs(bench, engine):
    _, middle, large = bench.sizes
    for source in bench.sources:
        sites, runs = zip(*(_runs(bench, engine, source, n) for n in (large, middle)), strict=True)
        first, _ = map(next, runs)
        limit = {"duckdb": 6, "postgres": 15}[engine] if source == "mapped" else None
        work = f"{engine}, {source}, first run of {large:,} / reading the native files as text"
        report(work, first, read_as_text(bench, engine, bench.extracts(large)[0]), limit)
        dailies = medians_in_turn(*runs)
        census = " and ".join(f"{_inpatients(site):,}" for site in sites)
        work = f"{engine}, {source}, daily run after {large:,} / {middle:,} admissions"
        report(f"{work} ({census} inpatients)", *dailies, 1.2)
        for site in sites:
            bench.remove(site)
