# orchestration/transform/project.py makes each site's project from this one. It adds the paths, and
# the variables that describe the site's source, the input contract and the blood tests.
name: wardcast
config-version: 2
profile: wardcast

# dbt reads these folders by default, but wardcast could not check or erase what they build.
snapshot-paths: []
analysis-paths: []
function-paths: []
packages-install-path: state/dbt_project/no_packages

flags:
  send_anonymous_usage_stats: false
  # dbt would otherwise skip a test that names a model wrongly.
  warn_error_options:
    error: [NoNodeForYamlKey, NodeNotFoundOrDisabled]

# wardcast sets these on each run. The defaults describe a first build.
vars:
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
  mapping: {}
  terms: {}

seeds:
  +schema: staging
  +pre_hook: "{{ require_lock() }}"

data_tests:
  +schema: staging

models:
  wardcast:
    +schema: staging
    # Trino plans a view again at each use, and refuses a query of over 150 stages.
    +materialized: "{{ 'table' if target.type == 'trino' else 'view' }}"
    +unlogged: true
    # On Trino, building beside the old table and swapping takes twice the statements.
    +on_table_exists: drop
    +pre_hook: "{{ require_lock() }}{{ tune_session() }}"
    +post_hook: "{{ analyze_table() }}"
    scope: &work_tables
      +materialized: "{{ 'table' if target.type == 'trino' else 'work_table' }}"
    staging: *work_tables
    intermediate: *work_tables
    quality: *work_tables
    marts:
      +schema: marts
      +materialized: table
      +unlogged: false
      +on_table_exists: rename
      +persist_docs:
        relation: true
        columns: true
