"""One generated hospital, written in each source's form."""

import csv
import json
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import sqlalchemy as sa

from orchestration.synthetic import Hospital, write_extract

END = datetime(2024, 7, 1, tzinfo=UTC)
HOSPITAL = Hospital(50, 1, END)
KINDS = ["invasive_ventilation", "renal_replacement", "end_of_life_care", "covid_vaccination"]
TERMS = {kind: [kind.upper()] for kind in KINDS} | {
    "ecmo_transfer": ["ECMO"],
    "other_specialty": ["OBS"],
}
_SEEDS = Path(__file__).parents[3] / "dbt_project/seeds"


def native_tables(scratch, hospital=HOSPITAL):
    """Each table's rows as they finally stood, since OMOP keeps no earlier version of a result."""
    tables = {}
    for path in write_extract(hospital, scratch, until=END):
        frame = pd.read_csv(path, dtype=str, keep_default_na=False)
        # In OMOP, midnight would mean that the time is not known.
        frame = frame.replace(" 00:00:00$", " 00:00:01", regex=True)
        if "observation_id" in frame:
            frame = frame.sort_values("available_at", kind="stable")
            is_replaced = frame.duplicated("observation_id", keep="last")
            frame = frame[~is_replaced | (frame["observation_id"] == "")]
        if "status" in frame:
            frame = frame[frame["status"] != "cancelled"].drop(columns="status")
        tables[path.name.rpartition("_")[0]] = frame.to_dict("records")
    stays = {row["admission_id"] for row in tables["admissions"]} | {""}
    tables = {
        name: [row for row in rows if row.get("admission_id", "") in stays]
        for name, rows in tables.items()
    }
    # OMOP's ids are numbers, and these need all 64 bits.
    for row in (row for rows in tables.values() for row in rows):
        for column in row.keys() & {"patient_id", "admission_id"}:
            row[column] = row[column] and str(9 * 10**18 + int(row[column][1:]))
    return tables


def write_csv(path, rows, **options):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({name: 0 for row in rows for name in row}), **options)
        writer.writeheader()
        writer.writerows(rows)


def write_native(tables, site):
    for name, rows in tables.items():
        write_csv(site.input / f"{name}.csv", rows)


def write_postgres(tables, url, schema):
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        connection.exec_driver_sql(f"create schema {schema}")
        for name, rows in tables.items():
            frame = pd.DataFrame(rows).replace("", None)
            frame.to_sql(name, connection, schema=schema, index=False)
            for column in frame:
                kind = {"_at": "timestamp", "ate": "date"}.get(column[-3:])
                kind = {"patient_id": "bigint", "dose": "numeric"}.get(column, kind)
                if kind and not frame[column].str.contains(r"[+Z]").any():
                    connection.exec_driver_sql(
                        f"alter table {schema}.{name} alter {column} type {kind}"
                        f" using {column}::{kind}"
                    )
    engine.dispose()


def write_mapped(tables, site):
    """Semicolons, decimal commas, day-first dates apart from their times, and a wide chart."""

    def write(name, rows):
        write_csv(site.input / name, rows, delimiter=";")

    people = {row["patient_id"]: row for row in tables["patients"]}
    write(
        "ADT export.csv",
        [
            {
                "Visit #": stay["admission_id"],
                "MRN": stay["patient_id"],
                "DOB": people[stay["patient_id"]]["birth_date"],
                "Sex": {"male": "1", "female": "2", "": "9"}[people[stay["patient_id"]]["sex"]],
                "Ethnic group": people[stay["patient_id"]]["ethnicity"],
                "Adm Date": f"{pd.Timestamp(stay['admitted_at']):%d/%m/%Y}",
                "Adm Time": f"{pd.Timestamp(stay['admitted_at']):%H%M}".lstrip("0") or "0",
                "Left": stay["discharged_at"] or "9999-12-31",
                "Disposal": {"alive": "1", "died": "4", "ecmo_transfer": "7", "": ""}[
                    stay["outcome"]
                ],
                "Method": stay["admission_type"],
                "Division": stay["specialty"],
            }
            for stay in tables["admissions"]
        ],
    )
    chart, results = {}, []
    wide = {"heart_rate": "Pulse", "spo2": "SpO₂ %", "systolic_bp": "sys", "diastolic_bp": "dia"}
    for row in tables["observations"]:
        keys = {"MRN": row["patient_id"], "Visit": row["admission_id"], "When": row["observed_at"]}
        column = not (row["available_at"] or row["observation_id"]) and wide.get(row["code"])
        if column and column not in chart.setdefault(tuple(keys.values()), keys):
            chart[tuple(keys.values())][column] = row["value"]
        else:
            results.append(
                {
                    **keys,
                    "Result no": row["observation_id"],
                    "Test": row["code"],
                    "Result": row["value"].replace(".", ","),
                    "Units": row["unit"],
                    "Sample": row["specimen"],
                    "Reported": row["available_at"],
                }
            )
    for row in chart.values():
        row["BP"] = f"{row.pop('sys', '')}/{row.pop('dia', '')}".removesuffix("/")
        row.setdefault("Pulse", "-1")
    write("chart.csv", chart.values())
    write("results.csv", results)
    mapping = (Path(__file__).parent / "hospital_mapping.toml").read_text(encoding="utf-8")
    for name in ("ward_stays", "diagnoses", "medications", "interventions", "wards"):
        write(f"{name}.csv", tables[name])
        mapping += f'\n[[{name}]]\ntable = "{name}"\n'
        mapping += "".join(f'{column} = "{column}"\n' for column in tables[name][0])
    (site.folder / "mapping.toml").write_text(mapping, encoding="utf-8")


def write_omop(tables, site):
    """CDM 5.4 with no vocabulary. LOINC codes and units become concepts where they have one."""
    with (_SEEDS / "omop/omop_concepts.csv").open(encoding="utf-8") as seed:
        concept = {row["reads_as"]: row["concept_id"] for row in csv.DictReader(seed)}
    patient_of = {row["admission_id"]: row["patient_id"] for row in tables["admissions"]}
    ward_ids = {row["ward"]: number for number, row in enumerate(tables["wards"], start=1)}

    def write(name, rows):
        numbered = [{f"{name}_id": number, **row} for number, row in enumerate(rows, start=1)]
        write_csv(site.input / f"{name.upper()}.csv", numbered)

    def when(prefix, time):
        return {f"{prefix}_date": time[:10], f"{prefix}_datetime": time}

    def span(prefix, start, end):
        return {
            **when(f"{prefix}_start", start),
            **when(f"{prefix}_end", end or "2024-07-01 00:00:00"),
            f"{prefix}_type_concept_id": 32817 if end else 32220,
        }

    def owners(row):
        patient = row.get("patient_id") or patient_of[row["admission_id"]]
        return {"person_id": patient, "visit_occurrence_id": row["admission_id"]}

    def measurement(row):
        number = row["value"].lstrip("<>")
        is_number = number.replace(".", "").isdigit()
        return {
            **owners(row),
            **when("measurement", row["observed_at"]),
            "measurement_concept_id": concept.get(row["code"], 0),
            "measurement_source_value": "" if row["code"] in concept else row["code"],
            "operator_concept_id": concept[row["value"][0]] if number != row["value"] else "",
            "value_as_number": number if is_number else "",
            "value_as_concept_id": concept.get(number, 0) if not is_number else 0,
            "value_source_value": "" if is_number or number in concept else number,
            "unit_concept_id": concept.get(row["unit"], 0),
            "unit_source_value": "" if row["unit"] in concept else row["unit"],
            "available_at": row["available_at"],
            "specimen": row["specimen"],
        }

    write(
        "person",
        (
            {
                "person_id": row["patient_id"],
                "gender_concept_id": concept.get(row["sex"], 0),
                "year_of_birth": row["birth_date"][:4],
                "month_of_birth": row["birth_date"][5:7].lstrip("0"),
                "day_of_birth": row["birth_date"][8:].lstrip("0"),
                "race_source_value": row["ethnicity"],
            }
            for row in tables["patients"]
        ),
    )
    write(
        "visit_occurrence",
        (
            {
                **owners(row),
                **span("visit", row["admitted_at"], row["discharged_at"]),
                "visit_concept_id": 262 if row["admission_type"] == "emergency" else 9201,
                "discharged_to_concept_id": 0,
                "discharged_to_source_value": "ECMO" * (row["outcome"] == "ecmo_transfer"),
                "admission_type": "elective" * (row["admission_type"] == "elective"),
                "specialty": row["specialty"],
            }
            for row in tables["admissions"]
        ),
    )
    write(
        "death",
        (
            {
                "person_id": row["patient_id"],
                **when("death", row["died_at"] or row["discharged_at"]),
            }
            for row in tables["admissions"]
            if row["outcome"] == "died"
        ),
    )
    write("measurement", map(measurement, tables["observations"]))
    write("care_site", ({"care_site_name": ward} for ward in ward_ids))
    write(
        "visit_detail",
        (
            {
                **owners(row),
                **span("visit_detail", row["started_at"], row["ended_at"]),
                "visit_detail_concept_id": 32037 if row["level_of_care"] == "icu" else 9201,
                "care_site_id": ward_ids[row["ward"]],
            }
            for row in tables["ward_stays"]
        ),
    )
    write(
        "condition_occurrence",
        (
            {
                **owners(row),
                **when("condition_start", row["recorded_at"] or "2024-01-01 00:00:00"),
                "condition_concept_id": 0,
                "condition_type_concept_id": 32840 if row["recorded_at"] else 32821,
                "condition_source_value": row["code"],
            }
            for row in tables["diagnoses"]
        ),
    )
    write(
        "drug_exposure",
        (
            {
                **owners(row),
                **when("drug_exposure_start", row["given_at"]),
                "drug_concept_id": 0,
                "drug_source_value": row["drug"],
                "quantity": row["dose"],
                "dose_unit_source_value": row["unit"],
                "route_source_value": row["route"],
            }
            for row in tables["medications"]
        ),
    )
    write(
        "procedure_occurrence",
        (
            {
                **owners(row),
                **when("procedure", row["started_at"]),
                **when("procedure_end", row["ended_at"]),
                "procedure_concept_id": 0,
                "procedure_source_value": row["kind"].upper(),
            }
            for row in tables["interventions"]
        ),
    )


def write_ndjson(path, resource_type, resources):
    lines = (
        json.dumps(_pruned({"id": str(number), **resource, "resourceType": resource_type}))
        for number, resource in enumerate(resources, start=1)
    )
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def coded(code, system="urn:local"):
    return {"coding": [{"system": system, "code": code}]} if code else None


def reference(resource_type, resource_id):
    return {"reference": f"{resource_type}/{resource_id}"} if resource_id else None


def write_fhir(tables, site):
    """Times have offsets, pressures are components, and a bed lies in its ward."""

    def write(resource_type, resources):
        write_ndjson(site.input / f"{resource_type[::-1]}.ndjson", resource_type, resources)

    def instant(time):
        moment = pd.Timestamp(time or None)
        if time and not moment.tz:
            moment = moment.tz_localize(HOSPITAL.timezone, ambiguous=False)
        return moment.isoformat() if time else None

    def period(start, end):
        return {"start": instant(start), "end": instant(end)}

    patient_of = {row["admission_id"]: row["patient_id"] for row in tables["admissions"]}

    def about(row, encounter="encounter"):
        patient = row.get("patient_id") or patient_of[row["admission_id"]]
        return {
            "subject": reference("Patient", patient),
            encounter: reference("Encounter", row["admission_id"]),
        }

    def result(row):
        system = "http://loinc.org" if row["code"][0].isdigit() else "urn:local"
        number = row["value"].lstrip("<>")
        if not number.replace(".", "").isdigit():
            return {"code": coded(row["code"], system), "valueCodeableConcept": {"text": number}}
        comparator = row["value"].removesuffix(number)
        quantity = {"value": float(number), "comparator": comparator, "unit": row["unit"]}
        return {"code": coded(row["code"], system), "valueQuantity": quantity}

    observations = {}
    for number, row in enumerate(tables["observations"]):
        shared = {
            **about(row),
            "status": "final",
            "effectiveDateTime": instant(row["observed_at"]),
            "issued": instant(row["available_at"]),
            "specimen": {"display": row["specimen"]},
        }
        if row["code"] in ("8480-6", "8462-4"):
            panel = {**shared, "code": coded("85354-9", "http://loinc.org"), "component": []}
            observations.setdefault(str(shared), panel)["component"].append(result(row))
        else:
            observations[number] = {**shared, **result(row)}
    write("Observation", observations.values())
    race = "http://hl7.org/fhir/us/core/StructureDefinition/us-core-race"
    write(
        "Patient",
        (
            {
                "id": row["patient_id"],
                "birthDate": row["birth_date"],
                "gender": row["sex"],
                "extension": [
                    {
                        "url": race,
                        "extension": [
                            {"url": "ombCategory", "valueCoding": {"display": row["ethnicity"]}}
                        ],
                    }
                ],
            }
            for row in tables["patients"]
        ),
    )
    places = {}
    for stay in tables["ward_stays"]:
        kind = [coded("ICU")] if stay["level_of_care"] == "icu" else None
        places[stay["ward"]] = {"name": stay["ward"], "physicalType": coded("wa"), "type": kind}
        places[f"{stay['ward']}.{stay['bed']}"] = {
            "name": stay["bed"],
            "physicalType": coded("bd"),
            "partOf": reference("Location", stay["ward"]),
        }
    write("Location", ({"id": name, **place} for name, place in places.items()))
    write(
        "Encounter",
        (
            {
                "id": row["admission_id"],
                "subject": reference("Patient", row["patient_id"]),
                "class": {"code": "IMP"},
                "status": "finished" if row["discharged_at"] else "in-progress",
                "period": period(row["admitted_at"], row["discharged_at"]),
                "priority": coded({"emergency": "EM", "elective": "EL"}.get(row["admission_type"])),
                "serviceType": coded(
                    {"medical": "394802001", "surgical": "394609007", "other": "OBS"}.get(
                        row["specialty"]
                    )
                ),
                "hospitalization": {
                    "dischargeDisposition": coded(
                        {"died": "exp", "alive": "home", "ecmo_transfer": "ECMO"}.get(
                            row["outcome"]
                        )
                    )
                },
                "location": [
                    {
                        "location": reference("Location", f"{stay['ward']}.{stay['bed']}"),
                        "period": period(stay["started_at"], stay["ended_at"]),
                    }
                    for stay in tables["ward_stays"]
                    if stay["admission_id"] == row["admission_id"]
                ],
            }
            for row in tables["admissions"]
        ),
    )
    write(
        "Condition",
        (
            {
                **about(row),
                "code": coded(row["code"], "http://hl7.org/fhir/sid/icd-10"),
                "recordedDate": instant(row["recorded_at"]),
            }
            for row in tables["diagnoses"]
        ),
    )
    write(
        "MedicationAdministration",
        (
            {
                **about(row, "context"),
                "status": "completed",
                "medicationCodeableConcept": {"text": row["drug"]},
                "effectiveDateTime": instant(row["given_at"]),
                "dosage": {
                    "dose": {"value": row["dose"] and float(row["dose"]), "unit": row["unit"]},
                    "route": {"text": row["route"]},
                },
            }
            for row in tables["medications"]
        ),
    )
    write(
        "Procedure",
        (
            {
                **about(row),
                "status": "completed",
                "code": coded(row["kind"].upper()),
                "performedPeriod": period(row["started_at"], row["ended_at"]),
            }
            for row in tables["interventions"]
        ),
    )


def _pruned(element):
    """FHIR has no empty elements."""
    if isinstance(element, list):
        return list(map(_pruned, element))
    if not isinstance(element, dict):
        return element
    pruned = {name: _pruned(value) for name, value in element.items()}
    return {name: value for name, value in pruned.items() if value not in (None, "", {}, [])}
