select
    admissions.stay_number,
    admissions.admission_id,
    admissions.patient_id,
    observations.concept,
    observations.value,
    observations.observed_at,
    cast(floor({{ seconds_between(
        'cast(admissions.admitted_on as timestamp)', utc_to_local('observations.observed_at')
    ) }} / 86400) as integer) as day
from {{ ref('int_observations') }} as observations
inner join {{ ref('int_admissions') }} as admissions
    on observations.stay_number = admissions.stay_number
where
    {{ in_force('observations', 'least(admissions.known_until, admissions.day_4_ends_at)') }}
    and observations.observed_at < admissions.day_4_ends_at
    and (
        observations.concept in ('ldh', 'crp', 'platelets', 'creatinine', 'lymphocytes', 'fever')
        or (
            observations.concept = 'temperature'
            and observations.observed_at < admissions.admitted_at + interval '25' hour
        )
    )
