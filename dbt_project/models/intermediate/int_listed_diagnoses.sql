with ranges as (
    select
        purpose,
        list,
        first_code,
        last_code
    from {{ ref('code_lists') }}
    {% if var('code_lists') %}
        where list not in {{ quoted_list(var('code_lists')) }}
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
        ranges.purpose,
        ranges.list
    from (select distinct code from diagnoses) as codes
    inner join ranges
        on
            substr(codes.code, 1, length(ranges.first_code)) >= ranges.first_code
            and substr(codes.code, 1, length(ranges.last_code)) <= ranges.last_code
)

select
    diagnoses.patient_id,
    diagnoses.stay_number,
    diagnoses.known_at,
    listed.purpose,
    listed.list
from diagnoses
left join listed on diagnoses.code = listed.code
