{{ config(materialized='view') }}

with judged as (
    select
        {% for column in [
            'admission_id', 'patient_id', 'admitted_at', 'ended_at', 'age', 'is_cancelled', 'is_last_version', 'status',
            'discharged_text', 'stated_outcome', 'is_death_vague', 'dead_at', 'outcome_text', 'status_text',
            'admission_type_text', 'specialty_text', '_load_id', '_file_id', '_line', '_fault',
        ] %}
            admissions.{{ column }},
        {% endfor %}
        links.overtaken_at,
        coalesce(people.person_id, admissions.patient_id) as person_id,
        case when links.set_aside_reason is null then admissions.disposition else 'rejected' end as disposition,
        coalesce(links.set_aside_reason, admissions.reason) as reason
    from {{ ref('stg_admission_rows') }} as admissions
    left join {{ ref('stg_stay_links') }} as links
        on admissions.admission_id = links.admission_id and admissions.is_last_version and admissions.disposition = 'used'
    left join {{ ref('stg_people') }} as people
        on admissions.patient_id = people.patient_id and people.admission_id is null
)

select
    *,
    case
        when disposition != 'rejected' or not is_last_version or is_cancelled then null
        when reason = 'overtaken_by_later_stay' then overtaken_at
        when reason in ('not_an_admission', 'admitted_after_death', 'contradictory_outcome') then null
        -- An end a little before the start is a slip in a real discharge, but one years before is a filler.
        when ended_at >= coalesce(admitted_at - interval '400' day, ended_at) then ended_at
        when status = 'ended' or stated_outcome in ('died', 'ecmo_transfer') then null
        when dead_at is not null or is_death_vague then null
        when discharged_text is null or stated_outcome is null then {{ end_of_time() }}
    end as may_be_open_until,
    {{ failed_word({
        'unknown_status': ["'admission_status'", 'status_text'],
        'unknown_encounter_class': ["'encounter_class'", 'status_text'],
        'unknown_outcome': ["case when outcome_text is not null then 'outcome' end", 'outcome_text'],
        'unknown_admission_type': ["'admission_type'", 'admission_type_text'],
        'unknown_specialty': ["'specialty'", 'specialty_text'],
    }, 'reason') }}
from judged
