with source as (
    select
        *,
        {{ birth_date_in('birth_date') }} as born_on,
        {{ meaning_of('sex', 'source.sex') }} as known_sex,
        {{ meaning_of('ethnicity', 'source.ethnicity') }} as named_ethnicity,
        {{ as_words(half_width('ethnicity')) }} as ethnicity_words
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
        source.sex as sex_text,
        source.ethnicity as ethnicity_text,
        source._file_id,
        source._line,
        source._unused,
        false as is_cancelled,
        case source.known_sex when 'male' then 1 when 'female' then 0 end as male,
        nullif(coalesce(source.named_ethnicity, ethnicities.ethnicity), 'unrecorded') as ethnicity,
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
            when source.ethnicity is not null and coalesce(source.named_ethnicity, ethnicities.ethnicity) is null
                then 'unknown_ethnicity'
        end as remark
    from source
    left join ethnicities
        on source.ethnicity_words = ethnicities.ethnicity_words and ethnicities.place = 1
    window same_file as (partition by source.patient_id, source._file_id)
),

explained as (
    select
        *,
        {{ failed_word({
            'unknown_sex': ["'sex'", 'sex_text'], 'unknown_ethnicity': ["'ethnicity'", 'ethnicity_text']
        }, 'remark') }}
    from checked
)

{{ with_disposition('explained', 'patient_id') }}
