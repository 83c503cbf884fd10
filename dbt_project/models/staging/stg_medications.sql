with source as (
    select *
    from {{ contract_table('medications') }} as source
    where {{ in_scope('admission_id', 'admission') }}
),

products as (
    select distinct
        coalesce(drug, '') as drug,
        coalesce(route, '') as route
    from source
),

routed as (
    select
        products.*,
        {{ as_words('products.drug') }} as drug_words,
        -- "local" sorts after "intravenous", so it wins where both appear.
        (
            select max(words.route) from {{ ref('route_words') }} as words
            where {{ has_word(as_words("products.drug || ' ' || products.route"), 'words.word') }}
        ) as route_kind
    from products
),

treating as (
    select
        routed.drug,
        routed.route,
        drugs.ingredient,
        drugs.treatment,
        drugs.threshold_mg,
        row_number() over (partition by routed.drug, routed.route order by drugs.word) as place
    from routed
    inner join {{ ref('drugs') }} as drugs on {{ has_word('routed.drug_words', 'drugs.word') }}
    where case
        when drugs.treatment = 'steroid' then routed.route_kind is distinct from 'local'
        else routed.route_kind = 'intravenous' or (routed.route = '' and drugs.only_intravenous)
    end
),

statuses as (
    select
        seen.status_text,
        {{ status_of('medication', 'seen.status_text') }} as status
    from (select distinct coalesce(status, '') as status_text from source) as seen
),

milligrams as (
    select * from ({{ spelled_conversions() }}) as conversions
    where concept = 'dose'
),

typed as (
    select
        source.admission_id,
        source._file_id,
        source._line,
        source._fault,
        source.given_at as given_text,
        concat_ws(' ', source.dose, source.unit) as dose_text,
        treating.ingredient,
        treating.treatment,
        treating.threshold_mg,
        lower(source.drug) as drug,
        lower(source.route) as route,
        coalesce(
            source._unused,
            case when treating.treatment is null and source._fault is null then 'other_drug' end
        ) as _unused,
        {{ read_time('source.given_at') }} as given_at,
        {{ try_number('source.dose') }} as dose,
        {{ try_number('source.dose') }} * milligrams.factor as dose_mg,
        source.status as status_text,
        statuses.status,
        coalesce(statuses.status != 'stands', false) as is_cancelled
    from source
    left join statuses on coalesce(source.status, '') = statuses.status_text
    left join treating
        on
            source.drug = treating.drug
            and coalesce(source.route, '') = treating.route
            and treating.place = 1
    left join milligrams
        on
            case when treating.treatment = 'steroid' then {{ unit_key('source.unit') }} end
            = milligrams.spelling
    {{ computed_once() }}
),

checked as (
    select
        typed.*,
        {{ known_from('typed.given_text', 'typed.given_at') }} as known_at,
        case
            when typed._fault is not null then typed._fault
            when typed.admission_id = '' then 'missing_id'
            when typed.given_at is null then 'unreadable_time'
            when typed.status is null then 'unknown_status'
            when typed.is_cancelled then null
            when {{ beyond_clock('typed.given_at') }} then 'future_time'
            when typed.dose < 0 or (typed.threshold_mg > 0 and typed.dose_mg is null)
                then 'unreadable_dose'
            when not {{ is_known_admission('typed.admission_id') }} then 'admission_not_found'
        end as problem,
        case
            when {{ at_clock_change('typed.given_text', 'typed.given_at') }} then 'clock_change'
        end as remark
    from typed
),

explained as (
    select
        *,
        {{ failed_word({
            'unknown_status': ["'status'", 'status_text'], 'unreadable_dose': ["'value'", 'dose_text'],
        }) }}
    from checked
)

{{ with_disposition('explained', 'admission_id, drug, route, given_at') }}
