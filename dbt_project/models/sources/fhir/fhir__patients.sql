{{ keep_by_line('patients') }}
{% set is_read = if_reading_changes('versions.id in (select id from to_read)') %}

-- A part of a Patient is the id of a record that it `replaces`. A change to either bears on both.
with fresh as (
    {{ new_values('fhir', 'patient', 'id') }}
),

{% for name, ids in {'to_read': 'fresh', 'related': 'to_read'}.items() %}
    {{ name }} as (
        {{ with_linked(ids, 'patient', 'id', 'part') }}
        union
        {{ with_linked(ids, 'patient', 'part', 'id') }}
    ),
{% endfor %}

versions as (
    select
        *,
        _file_id = max(_file_id) over same_resource as is_current,
        max(_load_id) over same_resource as last_load_id
    from {{ stored('fhir', 'patient') }} as versions
    where {{ if_reading_changes('id in (select id from related)') }}
    window same_resource as (partition by id)
),

replaced as (
    select
        part as id,
        min(case when is_current then id end) as merged_into,
        max(last_load_id) as _load_id
    from versions
    where part is not null
    group by part
),

exported as (
    select distinct id from versions
),

patients as (
    select
        versions.id as patient_id,
        versions.birth_date,
        versions.gender as sex,
        versions.race as ethnicity,
        versions.record_number as display_id,
        coalesce(versions.replaced_by, replaced.merged_into) as merged_into,
        versions.id as _row_key,
        {{ greatest_of(['versions._load_id', 'replaced._load_id']) }} as _load_id,
        versions._file_id,
        versions._line,
        versions._fault,
        {{ no_text() }} as _unused
    from versions
    left join replaced on versions.id = replaced.id
    where versions.part is null and {{ is_read }}

    union all

    -- The replaced record may no longer be exported.
    select
        versions.part as patient_id,
        null as birth_date,
        null as sex,
        null as ethnicity,
        null as display_id,
        versions.id as merged_into,
        '' as _row_key,
        versions.last_load_id as _load_id,
        versions._file_id,
        versions._line,
        null as _fault,
        case when not versions.is_current or own.id is not null then 'replaced' end as _unused
    from versions
    left join exported as own on versions.part = own.id
    where versions.part != '' and {{ is_read }}
)

{{ with_replaced_versions('patients', 'patients') }}
