"""Reads an extract as an outsider would, with its own code list and unit conversions."""

from datetime import UTC, datetime

import duckdb

from orchestration.synthetic import write_extract

END = datetime(2026, 3, 1, 6, tzinfo=UTC)
KEYS = {
    "patients": "patient_id",
    "admissions": "admission_id",
    "observations": "patient_id, code, specimen, observed_at, available_at",
    "ward_stays": "admission_id, started_at",
    "diagnoses": "patient_id, admission_id, code",
    "medications": "admission_id, drug, route, given_at",
    "interventions": "patient_id, kind, started_at",
    "wards": "ward",
}
OTHER_CODES = {
    "respiratory_rate": ["9279-1"],
    "heart_rate": ["PULSE"],
    "temperature": ["8310-5"],
    "systolic_bp": ["8480-6"],
    "diastolic_bp": ["8462-4"],
    "spo2": ["59408-5"],
    "fio2": ["3150-0"],
    "wcc": ["6690-2"],
    "lymphocytes": ["731-0"],
    "platelets": ["777-3"],
    "haemoglobin": ["718-7"],
    "sodium": ["2951-2"],
    "potassium": ["2823-3"],
    "urea": ["urea_nitrogen"],
    "creatinine": ["14682-9", "CREA"],
    "albumin": ["1751-7"],
    "ldh": ["2532-0"],
    "crp": ["CRPQ", "1988-5"],
    "ph": ["VBG-PH", "2746-6"],
    "sars_cov_2": ["94500-6"],
}


def open_extract(hospital, folder, until=END):
    """A database of the eight tables, with `stays` and canonical `readings` beside them."""
    write_extract(hospital, folder, until=until, format="parquet")
    db = duckdb.connect(config={"threads": 1})
    for table in KEYS:
        db.read_parquet(str(folder / f"{table}_2*")).create(table)
    db.execute("create table codes (code text, concept text)")
    db.executemany(
        "insert into codes values (?, ?)",
        [(code, concept) for concept, codes in OTHER_CODES.items() for code in codes],
    )
    db.execute("""
        create table readings as
        select admission_id, coalesce(concept, code) as concept, observed_at, value as text,
            (try_cast(ltrim(value, '<') as double) - if(unit = '°F', 32, 0)) * case
                when unit = '°F' then 1 / 1.8
                when unit = 'g/dL' or code = '1988-5' then 10
                when code = 'CREA' then 88.42
                when code = 'urea_nitrogen' then 0.357
                when code = '3150-0' then 0.01
                else 1
            end as value
        from observations left join codes using (code)
        where admission_id is not null and specimen is distinct from 'urine' and value != '-1';

        create table stays as
        select *, outcome = 'died' as died,
            date_diff('day', birth_date, admitted_at) / 365.25 as age,
            date_diff('minute', admitted_at, discharged_at) / 1440 as days,
            admission_id in (
                select admission_id from readings join admissions using (admission_id)
                where text = 'positive' and observed_at < admitted_at + interval 1 day
            ) as covid,
            admission_type = 'emergency' and specialty = 'medical' as emergency_medical
        from admissions join patients using (patient_id);
    """)
    return db


def one(db, query):
    return db.sql(query).fetchall()[0][0]
