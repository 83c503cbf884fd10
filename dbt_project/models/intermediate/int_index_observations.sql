with observations as (
    select
        stay_number,
        concept,
        value,
        observed_at,
        available_at,
        superseded_at
    from {{ ref('int_observations') }}
    where concept not in {{ quoted_list(oxygen_concepts()) }}

    union all

    {{ observations_of_spell(oxygen_concepts()) }}
)

select
    admissions.point_id,
    admissions.stay_number,
    observations.concept,
    observations.value,
    observations.observed_at,
    {{ seconds_between('admissions.admitted_at', 'observations.observed_at') }} / 3600
        as hours_after_admission,
    {{ in_force('observations', 'admissions.known_until') }} as stands,
    {{ changed_at('observations', 'admissions.known_until') }} as changed_at
from observations
inner join {{ ref('int_admissions') }} as admissions
    on observations.stay_number = admissions.stay_number
where
    observations.available_at <= admissions.known_until
    and case
        -- A set anchored at the edge of the 24 hours reaches 30 minutes further.
        when observations.concept in {{ quoted_list(round_concepts() + oxygen_concepts()) }}
            then observations.observed_at <= admissions.admitted_at + interval '1470' minute
        when observations.concept in {{ quoted_list(admission_bloods() + ['crp', 'comorbidity_count']) }}
            then observations.observed_at
                between admissions.admitted_at - interval '96' hour
                and admissions.admitted_at + interval '96' hour
    end
