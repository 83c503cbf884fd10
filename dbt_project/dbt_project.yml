name: wardcast
config-version: 2
profile: wardcast

flags:
  send_anonymous_usage_stats: false

# The job sets all of these on each run. The defaults describe a first build.
vars:
  source: native
  schema_prefix: ""
  timezone: UTC
  population: covid
  laboratory_delay_minutes: 0
  code_lists: {}
  run_id: 0
  clock: null
  requested_as_of: null
  published_as_of: null
  published_load_id: null
  withdrawn_files: []
  input_tables: {}
  mapping: {}
  terms: {}

seeds:
  wardcast:
    +schema: staging

models:
  wardcast:
    +schema: staging
    +materialized: table
    +unlogged: true
    # On Trino, building beside the old table and swapping takes twice the statements.
    +on_table_exists: drop
    +pre_hook: "{{ tune_session() }}"
    +post_hook: "{{ analyze_table() }}"
    scope: &work_tables
      +materialized: "{{ 'table' if target.type == 'trino' else 'work_table' }}"
    staging: *work_tables
    intermediate: *work_tables
    quality: *work_tables
    # A site's project holds its own source alone: see orchestration/transform/assembly.py.
    sources:
      # Trino plans a view again at each use, and refuses a query of over 150 stages.
      +materialized: "{{ 'table' if target.type == 'trino' else 'view' }}"
    marts:
      +schema: marts
      +unlogged: false
      +on_table_exists: rename
      +persist_docs:
        relation: true
        columns: true
