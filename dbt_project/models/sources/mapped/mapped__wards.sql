{{ mapped_table('wards') }}
