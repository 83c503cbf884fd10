{{ mapped_table('admissions') }}
