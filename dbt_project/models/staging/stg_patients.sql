with source as (
    select
        *,
        cast({{ try_timestamp('substr(birth_date, 1, 10)') }} as date) as born_on,
        {{ meaning_of('sex', 'sex') }} as known_sex,
        {{ as_words('ethnicity') }} as ethnicity_words
    from {{ contract_table('patients') }} as source
    where {{ in_scope('patient_id') }}
),

ethnicities as (
    select
        recorded.ethnicity_words,
        words.ethnicity,
        row_number() over (partition by recorded.ethnicity_words order by words.precedence) as place
    from (select distinct ethnicity_words from source) as recorded
    inner join {{ ref('ethnicity_words') }} as words
        on {{ has_word('recorded.ethnicity_words', 'words.word') }}
),

checked as (
    select
        source.patient_id,
        source.born_on as birth_date,
        source.display_id,
        source._file_id,
        source._line,
        source._unused,
        false as is_cancelled,
        case source.known_sex when 'male' then 1 when 'female' then 0 end as male,
        case
            when source.ethnicity is not null
                then nullif(coalesce(ethnicities.ethnicity, 'other'), 'unrecorded')
        end as ethnicity,
        case
            when source._fault is not null then source._fault
            when source.patient_id = '' then 'missing_id'
            when
                min(source.born_on) over same_file != max(source.born_on) over same_file
                or min(source.known_sex) over same_file != max(source.known_sex) over same_file
                then 'conflicting_rows'
        end as problem,
        case
            when source.birth_date is not null and source.born_on is null
                then 'unreadable_birth_date'
            when source.sex is not null and source.known_sex is null then 'unknown_sex'
        end as remark
    from source
    left join ethnicities
        on source.ethnicity_words = ethnicities.ethnicity_words and ethnicities.place = 1
    window same_file as (partition by source.patient_id, source._file_id)
)

{{ with_disposition('checked', 'patient_id') }}
