select visits.visit_occurrence_id
from {{ current_rows('omop', 'visit_occurrence', ['visit_occurrence_id']) }} as visits
where
    visits.visit_occurrence_id != ''
    and {{ omop_visit_class('visits') }} = 'admission'
