{{ keep_by_line('ward_stays') }}

{% set ward = "coalesce(" ~ omop_care_site_name('sites') ~ ", details.care_site_id, 'Ward not recorded')" %}
{% set labels = omop_labels('details.visit_detail_concept_id', 'details.visit_detail_source_value') %}

with stays as (
    select
        details.visit_occurrence_id as admission_id,
        details.bed,
        details.visit_detail_id as _row_key,
        details._load_id,
        details._file_id,
        details._line,
        details._fault,
        {{ ward }} as ward,
        {{ omop_time('details.visit_detail_start') }} as started_at,
        {{ omop_end('details.visit_detail') }} as ended_at,
        coalesce(
            {{ omop_meaning(
                'details.visit_detail_concept_id',
                joined(['details.visit_detail_source_value', "'|'", ward]), ['icu']
            ) }},
            {{ meaning_of('level_of_care', labels) }},
            -- A concept that is only a kind of visit says nothing of the level.
            case
                when details.visit_detail_concept_id != '0' and {{ meaning_of('encounter_class', labels) }} is null
                    then {{ labels }}
            end
        ) as level_of_care,
        {{ no_text() }} as status,
        case
            {{ omop_absence('details') }}
            when admissions.admission_id is null then 'no_admission'
        end as _unused
    from {{ omop_rows_of_visits('visit_detail', also_all_after=[last_load_of('omop', 'care_site')]) }} as details
    left join {{ ref('omop_visits') }} as admissions
        on details.visit_occurrence_id = admissions.admission_id
    left join {{ omop_care_sites() }} as sites on details.care_site_id = sites.care_site_id
)

{{ with_replaced_versions('ward_stays', 'stays') }}
