import pytest

from orchestration.synthetic import Hospital
from tests.unit.synthetic.reading import END, KEYS, one, open_extract

CONTRADICTIONS = {
    "stay ends before it begins": "from admissions where discharged_at <= admitted_at",
    "end without outcome": "from admissions where (outcome is null) != (discharged_at is null)",
    "admission without patient": "from admissions anti join patients using (patient_id)",
    "shared display id": "select display_id from patients group by all having count(*) > 1",
    "readmitted while in or dead": """
        from admissions a join admissions b using (patient_id)
        where a.admitted_at < b.admitted_at
            and (a.outcome is distinct from 'alive' or a.discharged_at >= b.admitted_at)""",
    "gap between wards": """
        from ward_stays join admissions using (admission_id)
        window moves as (partition by admission_id order by started_at)
        qualify started_at != lag(ended_at, 1, admitted_at) over moves
            or ended_at is distinct from lead(started_at, 1, discharged_at) over moves""",
    "unknown ward": "from ward_stays anti join wards using (ward)",
    "two in one bed": """
        from ward_stays qualify coalesce(ended_at, 'infinity')
            > lead(started_at) over (partition by ward, bed order by started_at)""",
    "observed outside the stay": """
        from observations o join admissions a using (admission_id)
        where observed_at < admitted_at or observed_at >= discharged_at
            or o.patient_id != a.patient_id""",
    "reported before sampled": "from observations where available_at < observed_at",
    "one id for two results": """
        select observation_id from observations where observation_id is not null
        group by all having count(distinct (patient_id, code, observed_at)) > 1""",
    "dose outside the stay": """
        from medications join admissions using (admission_id)
        where given_at < admitted_at or given_at >= discharged_at""",
    "intervention outside the stay": """
        from interventions join admissions using (admission_id)
        where started_at < admitted_at or coalesce(ended_at, started_at) > discharged_at""",
    "ventilated outside intensive care": """
        from interventions i where kind = 'invasive_ventilation' and not exists (
            from ward_stays w where w.admission_id = i.admission_id and level_of_care = 'icu'
                and w.started_at <= i.started_at
                and coalesce(w.ended_at, 'infinity') >= coalesce(i.ended_at, 'infinity'))""",
    "frailty under 65": "from readings join stays using (admission_id)"
    " where concept = 'frailty' and age < 64.99",
}
FEATURES = {
    "child": "from stays where age < 18",
    "readmission": "select patient_id from admissions group by all having count(*) > 1",
    "ECMO transfer": "from admissions where outcome = 'ecmo_transfer'",
    "nosocomial case": """
        from readings join stays using (admission_id)
        where text = 'positive' and not covid and observed_at > admitted_at + interval 10 day""",
    "clinical diagnosis only": """
        from diagnoses where code = 'U07.1' and recorded_at is not null
            and admission_id not in (select admission_id from readings where text = 'positive')""",
    "undated U07.1": "from diagnoses where code = 'U07.1' and recorded_at is null",
    "late result": "from observations where available_at > observed_at + interval 2 day",
    "correction": "select observation_id from observations where status = 'final'"
    " group by all having count(distinct value) > 1",
    "cancellation": "from observations where status = 'cancelled'",
    "earlier creatinine": "from observations where code = 'CREA' and admission_id is null",
    "result below detection": "from observations where value = '<5'",
    "surge bed": "from ward_stays where bed like 'Surge%'",
    "renal replacement": "from interventions where kind = 'renal_replacement'",
    "end-of-life care": "from interventions where kind = 'end_of_life_care'",
    "vaccination": "from interventions where kind = 'covid_vaccination'",
    "steroid": "from medications where drug = 'Dexamethasone'",
    "vasopressor": "from medications where drug = 'Noradrenaline'",
}
CONCEPTS = """heart_rate respiratory_rate temperature systolic_bp diastolic_bp
    mean_arterial_pressure spo2 fio2 oxygen_flow gcs frailty weight height bmi comorbidity_count
    oxygen_device alertness spo2_scale sars_cov_2 fever wcc neutrophils lymphocytes monocytes
    eosinophils platelets haemoglobin rdw sodium potassium urea creatinine albumin bilirubin alt alp
    ldh crp procalcitonin ferritin troponin d_dimer pt aptt lactate ph pao2
    il6 il10 il1b tnf_alpha ifn_gamma"""


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    # In UTC no hour repeats, so the written times order as the events did.
    return open_extract(Hospital(3_000, 2, END, "UTC"), tmp_path_factory.mktemp("extract"))


@pytest.mark.parametrize("table", KEYS)
def test_keys_are_unique(db, table):
    assert one(db, f"select count(*) - count(distinct row({KEYS[table]})) from {table}") == 0


@pytest.mark.parametrize("name", CONTRADICTIONS)
def test_never(db, name):
    assert one(db, f"select count(*) from ({CONTRADICTIONS[name]})") == 0


@pytest.mark.parametrize("name", FEATURES)
def test_includes(db, name):
    assert one(db, f"select count(*) from ({FEATURES[name]})") > 0


def test_every_concept_is_charted(db):
    assert set(CONCEPTS.split()) <= set(one(db, "select list(distinct concept) from readings"))


def test_both_hospitals_agree_once_units_are_converted(db):
    medians = db.sql("""
        select concept, hospital, median(value) as value
        from readings join admissions using (admission_id)
        where concept in (select concept from codes) and concept != 'sars_cov_2'
        group by all
    """).df()
    first, second = medians.pivot(index="concept", columns="hospital", values="value").T.to_numpy()
    assert second == pytest.approx(first, rel=0.3)


def test_junk_is_rare(db):
    share = one(db, "select avg((value is null)::int) from readings where concept = 'heart_rate'")
    assert 0 < share < 0.001
