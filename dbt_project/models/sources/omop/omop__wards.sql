with sites as (
    select
        sites.care_site_id as _row_key,
        sites._load_id,
        sites._file_id,
        sites._line,
        sites._fault,
        {{ omop_care_site_name('sites') }} as ward,
        {{ no_text() }} as beds,
        {{ no_text() }} as hospital,
        case
            {{ omop_absence('sites') }}
            when
                not exists (
                    select 1 from {{ stored('omop', 'visit_detail') }} as details
                    inner join {{ ref('omop_visits') }} as admissions
                        on details.visit_occurrence_id = admissions.admission_id
                    where details.care_site_id = sites.care_site_id
                )
                then 'not_a_ward'
        end as _unused
    from {{ stored('omop', 'care_site') }} as sites
)

{{ with_replaced_versions('wards', 'sites') }}
