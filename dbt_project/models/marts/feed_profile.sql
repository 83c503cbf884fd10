with feeds as (
    select distinct stored_as as feed from {{ ref('concepts') }}
    {% for table in ['diagnoses', 'interventions', 'ward_stays', 'medications'] %}
        union all
        select '{{ table }}' as feed
    {% endfor %}
)

-- As subqueries, each extreme is one step into an index, however long the history.
select
    feeds.feed,
    (
        select min(spans.first_at) from {{ ref('int_feed_spans') }} as spans
        where spans.feed = feeds.feed
    ) as first_at,
    (
        select max(spans.last_at) from {{ ref('int_feed_spans') }} as spans
        where spans.feed = feeds.feed
    ) as last_at
from feeds
