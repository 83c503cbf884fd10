with checked as (
    select
        ward,
        hospital,
        _file_id,
        _line,
        _unused,
        false as is_cancelled,
        {{ try_number('beds') }} as beds,
        case
            when _fault is not null then _fault
            when ward = '' then 'missing_id'
            when beds is not null and {{ try_number('beds') }} is null then 'not_a_number'
            when {{ try_number('beds') }} not between 0 and 100000 then 'out_of_bounds'
        end as problem,
        cast(null as varchar) as remark
    from {{ contract_table('wards') }} as source
)

{{ with_disposition('checked', 'ward') }}
