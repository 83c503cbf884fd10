{#
    Gives each row of `rows` its disposition. `rows` has the loader's columns, `is_cancelled`, `problem`
    (why it is rejected) and `remark` (worth counting, though the row is used). On a key, the later
    file wins, and within it the first row by `order`.
#}
{% macro with_disposition(rows, key, order='_line desc') -%}
    select
        ranked.*,
        case
            when ranked._unused is not null then 'not_needed'
            when ranked.problem is not null then 'rejected'
            when ranked._file_id < ranked.last_file_id then 'superseded'
            when ranked.place > 1 then 'duplicate'
            when ranked.is_cancelled then 'not_needed'
            else 'used'
        end as disposition,
        coalesce(
            ranked._unused, ranked.problem,
            case when ranked.is_cancelled then 'cancellation' end, ranked.remark
        ) as reason
    from (
        select
            *,
            max(_file_id) over same_key as last_file_id,
            row_number() over (same_key order by _file_id desc, {{ order }}) as place
        from {{ rows }}
        window same_key as (partition by {{ key }}, problem is null and _unused is null)
    ) as ranked
{%- endmacro %}

{# Every staged row of every table, with its disposition and the owner that it is rebuilt with. #}
{% macro staged_rows() -%}
    {% set owners = {
        'patients': 'patient', 'admissions': 'admission', 'observations': 'patient',
        'ward_stays': 'admission', 'diagnoses': 'patient', 'medications': 'admission',
        'interventions': 'patient', 'wards': none,
    } -%}
    {% for table, kind in owners.items() %}
        select
            '{{ table }}' as table_name,
            '{{ kind or "wards" }}:' as owner_kind,
            {{ kind ~ '_id' if kind else "''" }} as owner_id,
            {{ 'code' if table == 'observations' else 'cast(null as varchar)' }} as code,
            {{ 'failed_subject' if kind else no_text() }} as failed_subject,
            {{ 'failed_word' if kind else no_text() }} as failed_word,
            disposition,
            reason,
            _file_id,
            _line
        from {{ ref('stg_' ~ table) }}
        {{ 'where not is_implied' if table == 'observations' }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
{%- endmacro %}

{# Joins `rows` to its stay: by its admission id or, with none or that of an overtaken stay, by `time`. #}
{% macro join_stay(rows, time) -%}
    left join {{ ref('stg_stay_links') }} as named
        on {{ rows }}.admission_id = named.admission_id
            and {{ rows }}.patient_id = named.patient_id
    left join {{ ref('stg_stay_catchments') }} as catchment
        on case
                when {{ rows }}.admission_id is null or named.overtaken_at is not null then {{ rows }}.patient_id
            end = catchment.patient_id
            and {{ time }} >= catchment.starts_at and {{ time }} < catchment.ends_at
{%- endmacro %}

{% macro is_known_admission(admission_id) -%}
    exists (
        select 1 from {{ ref('stg_admission_rows') }} as admissions
        where admissions.admission_id = {{ admission_id }}
    )
{%- endmacro %}

{#
    An observation's `disposition` and `reason`. The arguments are what only other rows can tell:
    that it has been replaced, and that it is a diastolic pressure above the systolic.
#}
{% macro observation_fate(version_fate='cast(null as varchar)', is_inverted='false') -%}
    {% set rejection -%}
        case
            when problem is not null then problem
            when is_cancelled or {{ version_fate }} is not null then null
            when {{ is_inverted }} then 'diastolic_above_systolic'
            when lacks_its_stay then 'admission_not_found'
        end
    {%- endset -%}
    {% set unneeded_reason -%}
        case
            when is_cancelled then 'cancellation'
            when stay_number is null and not spans_stays and {{ version_fate }} is null
                then 'outside_any_stay'
        end
    {%- endset -%}
    case
        when unused is not null then 'not_needed'
        when {{ rejection }} is not null then 'rejected'
        when {{ unneeded_reason }} is not null then 'not_needed'
        else coalesce({{ version_fate }}, 'used')
    end as disposition,
    coalesce(unused, {{ rejection }}, {{ unneeded_reason }}, remark) as reason
{%- endmacro %}
