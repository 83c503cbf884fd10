select
    admissions.stay_number,
    admissions.patient_id,
    admissions.admitted_at,
    'test' as evidence,
    tests.observed_at,
    tests.available_at,
    tests.superseded_at
from {{ ref('int_admissions') }} as admissions
inner join {{ ref('int_observations') }} as tests
    on
        admissions.patient_id = tests.patient_id
        and tests.observed_at >= admissions.admitted_at - interval '14' day
        and tests.observed_at <= admissions.known_until
where tests.concept = 'sars_cov_2' and tests.value = 1

union all

select
    admissions.stay_number,
    admissions.patient_id,
    admissions.admitted_at,
    diagnoses.list as evidence,
    diagnoses.known_at as observed_at,
    diagnoses.known_at as available_at,
    {{ end_of_time() }} as superseded_at
from {{ ref('int_admissions') }} as admissions
inner join {{ ref('int_listed_diagnoses') }} as diagnoses
    on admissions.stay_number = diagnoses.stay_number
where diagnoses.purpose = 'covid'
