-- Ranges that start with a digit are ICD-9's. A site's ranges replace those of their own version.
{% set version = "case when substr(ranges.first_code, 1, 1) between '0' and '9' then 9 else 10 end" %}

with ranges as (
    select
        purpose,
        list,
        first_code,
        last_code
    from {{ ref('code_lists') }} as ranges
    {% if var('code_lists') %}
        where
            {% for list, site_ranges in var('code_lists').items() %}
                {% set icd_9 = site_ranges | select('lt', 'A') | list %}
                not (list = '{{ list }}' and {{ version }} in (
                    {{ '9, 10' if not site_ranges or (icd_9 and icd_9 != site_ranges | list) else 9 if icd_9 else 10 }}
                ))
                {{ 'and' if not loop.last }}
            {% endfor %}
        {% for list, site_ranges in var('code_lists').items() %}
            {% for site_range in site_ranges %}
                union all
                select distinct
                    purpose,
                    list,
                    '{{ site_range.split("-") | first }}' as first_code,
                    '{{ site_range.split("-") | last }}' as last_code
                from {{ ref('code_lists') }}
                where list = '{{ list }}'
            {% endfor %}
        {% endfor %}
    {% endif %}
),

diagnoses as (
    select *
    from {{ ref('stg_diagnoses') }}
    where disposition = 'used' and known_at is not null
),

listed as (
    select distinct
        codes.code,
        codes.icd_version,
        ranges.purpose,
        ranges.list
    from (
        select distinct
            code,
            icd_version
        from diagnoses
    ) as codes
    inner join ranges
        on
            codes.icd_version = {{ version }}
            and substr(codes.code, 1, length(ranges.first_code)) >= ranges.first_code
            and substr(codes.code, 1, length(ranges.last_code)) <= ranges.last_code
)

select
    diagnoses.patient_id,
    diagnoses.stay_number,
    diagnoses.known_at,
    listed.purpose,
    listed.list
from diagnoses
left join listed on diagnoses.code = listed.code and diagnoses.icd_version = listed.icd_version

union all

-- A diagnosis that cannot be read could belong to any list.
select
    patient_id,
    stay_number,
    unread_at as known_at,
    'unread' as purpose,
    null as list
from {{ ref('stg_diagnoses') }}
where unread_at is not null
