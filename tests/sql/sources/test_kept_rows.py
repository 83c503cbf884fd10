"""After random edits, a source's kept tables equal those built from nothing.

Each family is a few people, visits and rows that refer to one another at random, so that versions
move between patients, links form and break, and rows arrive before what they refer to.
"""

from collections import Counter
from random import Random

import pytest

from orchestration.ledger.runs import Request
from orchestration.steps import load
from orchestration.transform.dbt import DbtProject
from orchestration.warehouse import connect
from tests.sql.sources import fhir_resources, omop_rows
from tests.sql.sources.ward import ADMITTED, CHARTED, LEFT
from tests.sql.sources.writers import coded, reference, write_ndjson

FAMILIES = 150
TIMES = ["2025-03-01 06:00:00", ADMITTED, LEFT, CHARTED]
MAPPING = """
[[admissions]]
table = "stays"
admission_id = "Stay"
patient_id = "MRN"
admitted_at = "When"

[tables.moves]
key = ["Move", "Site"]

[[ward_stays]]
table = "moves"
admission_id = "Stay"
ward = "Ward"
started_at = "When"

[[diagnoses]]
table = "problems"
patient_id = "MRN"
code = "Code"

[[observations]]
table = "chart"
patient_id = "MRN"
observed_at = "When"
wide.Pulse = { code = "heart_rate" }
"""


def mapped_rows(pick, one):
    who = {"Stay": one(), "MRN": one(), "When": pick(TIMES)}
    return {
        "stays": who,
        "moves": who | {"Move": pick([one(), one(), ""]), "Site": one(), "Ward": pick("NS")},
        "problems": who | {"Code": pick(["E11", "I10"])},
        "chart": who | {"Pulse": pick([70, 90, ""])},
    }


def omop_rows_of(pick, one):
    who, when = {"person_id": one(), "visit_occurrence_id": one()}, pick(TIMES)
    return {
        "person": {"person_id": one(), "gender_concept_id": 0, "year_of_birth": pick([1950, 1960])},
        "visit_occurrence": omop_rows.visit(0, pick([None, LEFT]), pick([9201, 9202])) | who,
        "visit_detail": omop_rows.detail(one(), when, 9201) | who,
        "death": {"person_id": one(), "death_date": when[:10]},
        "measurement": omop_rows.measurement(one(), 0, 3027018, pick([70, 90]), **who),
        "condition_occurrence": omop_rows.condition(one(), pick(["E11", "I10"]), **who),
        "drug_exposure": who
        | {"drug_exposure_id": one(), "drug_concept_id": 0, "drug_exposure_start_date": when[:10]},
        "procedure_occurrence": who
        | {"procedure_occurrence_id": one(), "procedure_date": when[:10]}
        | {"procedure_concept_id": 2788037},
    }


def fhir_rows(pick, one):
    def maybe(kind):
        return reference(kind, pick([None, one()]))

    when, other = pick(TIMES), maybe("Patient")
    about = {"id": one(), "subject": reference("Patient", one()), "status": "completed"}
    visit = {"encounter": reference("Encounter", one())}
    part = {"code": coded(pick(["8480-6", "8462-4"]), fhir_resources.LOINC), "valueInteger": 90}
    return {
        "Patient": {
            "id": one(),
            "deceasedBoolean": pick([True, None]),
            "link": other and [{"type": pick(["replaces", "replaced-by"]), "other": other}],
        },
        "Encounter": fhir_resources.encounter(one(), one(), start=when, place=pick([None, "w"]))
        | {"class": {"code": pick(["IMP", "EMER", "EMER", "AMB"])}, "partOf": maybe("Encounter")}
        | {"status": pick(["in-progress", "in-progress", "cancelled"]), "type": None},
        "Observation": fhir_resources.observation(one(), one(), "85354-9", component=[part])
        | {**visit, "status": pick(["final", "amended"])},
        "Condition": about | visit | {"code": coded("E11", "http://hl7.org/fhir/sid/icd-10")},
        "Medication": {"id": one(), "code": {"text": pick(["aspirin", "dexamethasone"])}},
        "MedicationAdministration": about
        | {"context": visit["encounter"], "medicationReference": reference("Medication", one())}
        | {"effectiveDateTime": when},
        "Procedure": about | visit | {"performedPeriod": {"start": when}},
    }


def deliver(site, source, number, rows_each):
    random, tables = Random(number), {}
    make = {"mapped": mapped_rows, "omop": omop_rows_of, "fhir": fhir_rows}[source]
    for family in range(1, FAMILIES + 1):
        for _ in range(4):
            rows = make(random.choice, lambda at=family: f"{at}{random.randrange(4)}")
            for table, row in rows.items():
                if random.random() < rows_each / 4:
                    tables.setdefault(table, []).append(row)
    if source != "fhir":
        site.deliver(**tables)
        return
    if number == 4:
        tables["Location"] = [{"id": "w", "name": "North", "physicalType": coded("wa")}]
    for kind, resources in tables.items():
        write_ndjson(site.input / f"{number}.{kind}.ndjson", kind, resources)


def built(site, source, run_id, *options, **variables):
    """Each of the source's tables as a bag of rows."""
    project = DbtProject(site.site)
    with connect(site.site) as warehouse:
        arguments = ["build", "--exclude-resource-type", "test", *options]
        project.raise_first_error(project.run(warehouse, arguments, {"run_id": run_id} | variables))
        return {
            name: Counter(
                tuple(row.values())
                for row in warehouse.execute(f"select * from {{staging}}.{name}")
            )
            for name in warehouse.columns_by_table("{staging}")
            if name.startswith(f"{source}__")
        }


@pytest.mark.parametrize("source", ["mapped", "omop", "fhir"])
def test_kept_rows_equal_a_build_from_nothing(sites, source):
    assert_kept_rows_are_right(sites.new(input={"source": source}), source, [3, 2, 0.5, 0.3])


def assert_kept_rows_are_right(site, source, rows_of_a_family):
    models = f"sources.{source}"
    if source == "mapped":
        (site.folder / "mapping.toml").write_text(MAPPING)
    for number, rows_each in enumerate(rows_of_a_family, start=1):
        deliver(site, source, number, rows_each)
        run_id = load.start(site.site, Request(None, False))
        load.load(site.site, run_id, lambda text: None)
        if number == 1:
            before = built(site, source, run_id, "-s", f"+{models}")
            continue
        kept = built(site, source, run_id, "-s", models, published_load_id=run_id - 1)
        whole = built(site, source, run_id, "-s", models, "--full-refresh")
        assert len(whole) >= 4
        for name, rows in whole.items():
            assert (kept[name] - rows, rows - kept[name]) == (Counter(), Counter()), name
            assert rows != before[name] or name.endswith("wards"), name
        before = whole
