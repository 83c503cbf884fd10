{{ keep_by_line('observations') }}

{% for table in ['measurement', 'observation'] %}
    {% set is_measurement = table == 'measurement' %}
    {% set concept_id = 'results.' ~ table ~ '_concept_id' %}
    {% set source_value = 'results.' ~ table ~ '_source_value' %}
    {% set is_unmapped = "coalesce(" ~ concept_id ~ ", '0') = '0'" %}
    {% set code %}
        coalesce(
            by_value.code, by_id.code, standard.reads_as, by_vocabulary.code, by_source.code,
            by_name.concept
        )
    {% endset %}
    {% set observed_at = omop_time('results.' ~ table) %}

    select
        results.person_id as patient_id,
        coalesce(
            {{ code }}, case when {{ is_unmapped }} then {{ source_value }} else {{ concept_id }} end
        ) as code,
        coalesce(
            -- A virus test's number is its cycle count.
            case when {{ code }} in ('94500-6', '94309-2', 'sars_cov_2') then answers.reads_as end,
            {% if is_measurement %}coalesce(operators.reads_as, '') || {% endif %}results.value_as_number,
            answers.reads_as,
            nullif(concat_ws(
                '|',
                case
                    when results.value_as_concept_id != '0'
                        then coalesce(answer_names.concept_name, 'concept ' || results.value_as_concept_id)
                end,
                results.value_source_value{{ ', results.value_as_string' if not is_measurement }}
            ), '')
        ) as value,
        {% if is_measurement %}
            case
                when
                    coalesce(results.measurement_datetime like '% 00:00:00', true)
                    and results.measurement_time not like '?%' and results.measurement_time != '00:00:00'
                    then substr(results.measurement_date, 1, 10) || ' ' || results.measurement_time
                else {{ observed_at }}
            end as observed_at,
        {% else %}
            {{ observed_at }} as observed_at,
        {% endif %}
        admissions.admission_id,
        -- The number may have been converted, so a source unit counts only where no standard one is set.
        case
            when coalesce(results.unit_concept_id, '0') = '0' then results.unit_source_value
            else coalesce(units.reads_as, unit_names.concept_code, 'concept ' || results.unit_concept_id)
        end as unit,
        results.specimen,
        results.available_at,
        {{ "'observation:' || " if not is_measurement }}results.{{ table }}_id as observation_id,
        results._absent as status,
        case when not {{ is_unmapped }} then coalesce(vocabulary.concept_name, {{ source_value }}) end as _label,
        results._load_id,
        results._file_id,
        results._line,
        results._fault,
        -- A measurement that has no concept goes on, to be reported as an unknown code.
        case
            when results._fault is null and {{ code }} is null {{ 'and not ' ~ is_unmapped if is_measurement }}
                then 'concept_not_needed'
        end as _unused
    from {{ omop_rows_of_visits(table, has_versions=false) }} as results
    left join {{ ref('omop_visits') }} as admissions
        on results.visit_occurrence_id = admissions.admission_id
    left join {{ source('raw', 'site_codes') }} as by_value
        on lower({{ source_value }}) = lower(by_value.code)
    left join {{ source('raw', 'site_codes') }} as by_id on nullif({{ concept_id }}, '0') = by_id.code
    left join {{ ref('omop_concepts') }} as standard on {{ concept_id }} = standard.concept_id
    left join {{ omop_concepts() }} as vocabulary on {{ concept_id }} = vocabulary.concept_id
    left join {{ standard_codes() }} as by_vocabulary
        on
            case when vocabulary.vocabulary_id in ('LOINC', 'SNOMED') then vocabulary.concept_code end
            = by_vocabulary.code
    left join {{ standard_codes() }} as by_source on {{ source_value }} = by_source.code
    left join {{ ref('concepts') }} as by_name
        on case when {{ is_unmapped }} then {{ spelling_key(source_value) }} end = by_name.concept
    left join {{ ref('omop_concepts') }} as answers on results.value_as_concept_id = answers.concept_id
    left join {{ omop_concepts() }} as answer_names on results.value_as_concept_id = answer_names.concept_id
    left join {{ ref('omop_concepts') }} as units on results.unit_concept_id = units.concept_id
    left join {{ omop_concepts() }} as unit_names on results.unit_concept_id = unit_names.concept_id
    {% if is_measurement %}
        left join {{ ref('omop_concepts') }} as operators on results.operator_concept_id = operators.concept_id
    {% endif %}
    {{ 'union all' if not loop.last }}
{% endfor %}
