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

named as (
    select
        products.*,
        drugs.ingredient,
        drugs.treatment,
        drugs.threshold_mg,
        drugs.only_intravenous,
        row_number() over (partition by products.drug, products.route order by drugs.word) as place
    from products
    inner join {{ drug_words() }} as drugs on {{ names_drug('products.drug', 'drugs') }}
),

-- The drug's name may show its route, as a cream's does.
{% set route_words = "replace(replace(" ~ as_words('named.route') ~ ", ' i v ', ' iv '), ' ', '|')" %}
routed as (
    select
        named.*,
        {{ meaning_of('route', "named.route || " ~ route_words) }} as stated_route,
        {{ meaning_of('route', "replace(" ~ as_words('named.drug') ~ ", ' ', '|')") }} as product_route,
        case
            when {{ matches('lower(named.drug)', strength_pattern()) }} then
                {{ try_number(substituted('lower(named.drug)', strength_pattern(), '\\1')) }}
                / case when {{ matches('lower(named.drug)', '[0-9] *mg') }} then 1 else 1000 end
        end as strength_mg
    from named
    where named.place = 1
    {{ computed_once() }}
),

treating as (
    select
        *,
        route != '' and coalesce(stated_route, product_route) is null and not only_intravenous
            as has_unknown_route
    from routed
    where case
        when 'local' in (stated_route, product_route) then false
        when treatment = 'steroid' then true
        when coalesce(stated_route, product_route) is null then only_intravenous or route != ''
        else coalesce(stated_route, product_route) in ('intravenous', 'infused')
    end
),

statuses as (
    select
        seen.status_text,
        {{ status_of('medication', 'seen.status_text') }} as status
    from (select distinct coalesce(status, '') as status_text from source) as seen
),

units as (
    select
        spellings.spelling,
        conversions.factor
    from {{ unit_spellings() }} as spellings
    left join {{ ref('unit_conversions') }} as conversions
        on spellings.unit = conversions.unit and conversions.concept = 'dose'
    where spellings.unit = 'tablet' or conversions.factor is not null
),

{% set with_unit = '^([0-9]*[.]?[0-9]+) *([^0-9.,].*)$' %}
{% set is_joined = 'source.unit is null and treating.treatment is not null and ' ~ matches('source.dose', with_unit) %}
dosed as (
    select
        source.*,
        treating.ingredient,
        treating.treatment,
        treating.threshold_mg,
        treating.strength_mg,
        treating.has_unknown_route,
        case when {{ is_joined }} then {{ substituted('source.dose', with_unit, '\\1') }} else source.dose end
            as amount_text,
        case when {{ is_joined }} then {{ substituted('source.dose', with_unit, '\\2') }} else source.unit end
            as unit_text
    from source
    left join treating on source.drug = treating.drug and coalesce(source.route, '') = treating.route
    {{ computed_once() }}
),

typed as (
    select
        dosed.admission_id,
        dosed._file_id,
        dosed._line,
        dosed._fault,
        dosed.given_at as given_text,
        dosed.route as route_text,
        dosed.status as status_text,
        dosed.ingredient,
        dosed.treatment,
        dosed.threshold_mg,
        dosed.has_unknown_route,
        statuses.status,
        concat_ws(' ', dosed.dose, dosed.unit) as dose_text,
        lower(dosed.drug) as drug,
        lower(dosed.route) as route,
        coalesce(
            dosed._unused,
            case when dosed.treatment is null and dosed._fault is null then 'other_drug' end
        ) as _unused,
        {{ read_time('dosed.given_at') }} as given_at,
        {{ try_number('dosed.amount_text') }} as dose,
        {{ try_number('dosed.amount_text') }}
        * case when units.spelling is not null then coalesce(units.factor, dosed.strength_mg) end as dose_mg,
        coalesce(statuses.status != 'stands', false) as is_cancelled
    from dosed
    left join statuses on coalesce(dosed.status, '') = statuses.status_text
    left join units
        on case when dosed.treatment = 'steroid' then {{ unit_key('dosed.unit_text') }} end = units.spelling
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
            when typed.has_unknown_route then 'unknown_route'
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
            'unknown_route': ["'route'", 'route_text'],
        }) }}
    from checked
)

{{ with_disposition('explained', 'admission_id, drug, route, given_at') }}
