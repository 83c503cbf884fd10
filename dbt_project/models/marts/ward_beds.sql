select
    ward,
    hospital,
    cast(floor(beds) as integer) as beds
from {{ ref('stg_wards') }}
where disposition = 'used'
