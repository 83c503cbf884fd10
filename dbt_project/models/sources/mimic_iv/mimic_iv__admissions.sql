with anchors as (
    select
        subject_id,
        _load_id,
        {{ try_number('anchor_age') }} - {{ try_number('anchor_year') }} as age_in_year_zero,
        row_number() over (partition by subject_id order by _file_id desc, _line desc) as place
    from {{ stored('mimic_iv', 'patients') }} as patients
),

services as (
    select
        hadm_id,
        curr_service,
        _load_id,
        row_number() over (
            partition by hadm_id order by transfertime, _file_id desc, _line
        ) as place
    from {{ stored('mimic_iv', 'services') }} as services
)

select
    admissions.hadm_id as admission_id,
    admissions.subject_id as patient_id,
    case
        when {{ try_timestamp('admissions.edregtime') }} < {{ try_timestamp('admissions.admittime') }}
            then admissions.edregtime
        else admissions.admittime
    end as admitted_at,
    admissions.dischtime as discharged_at,
    case
        when admissions.hospital_expire_flag = '1' or admissions.discharge_location = 'DIED' then 'died'
        when admissions.hospital_expire_flag = '0' and admissions.dischtime is not null then 'alive'
        else admissions.discharge_location
    end as outcome,
    admissions.deathtime as died_at,
    cast(cast(
        anchors.age_in_year_zero + {{ try_number('substr(admissions.admittime, 1, 4)') }} as bigint
    ) as varchar) as age,
    coalesce(admission_types.meaning, admissions.admission_type) as admission_type,
    services.curr_service as specialty,
    cast(null as varchar) as hospital,
    cast(null as varchar) as expected_discharge_at,
    cast(null as varchar) as status,
    {{ greatest_of(['admissions._load_id', 'anchors._load_id', 'services._load_id']) }} as _load_id,
    admissions._file_id,
    admissions._line,
    admissions._fault,
    cast(null as varchar) as _unused
from {{ stored('mimic_iv', 'admissions') }} as admissions
left join anchors on admissions.subject_id = anchors.subject_id and anchors.place = 1
left join services on admissions.hadm_id = services.hadm_id and services.place = 1
left join {{ ref('mimic_iv_terms') }} as admission_types
    on admission_types.subject = 'admission_type' and admissions.admission_type = admission_types.term

union all

{{ bad_lines_as('admissions', stored('mimic_iv', 'services')) }}
