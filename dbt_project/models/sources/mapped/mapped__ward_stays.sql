{{ mapped_table('ward_stays') }}
