# The input's own tables are added for each site, from the registry of sources.
sources:
  - name: raw
    description: Input rows as text, append-only, each tagged with its load, file and line.
    schema: "{{ var('schema_prefix', '') }}raw"
    tables:
      - {name: files, description: Every file that has been loaded.}
      - {name: repeats, description: The stored lines that a later file brought again.}
      - {name: site_codes, description: The site's codes.csv.}
      - {name: site_words, description: The site's words.csv.}
  - name: earlier_runs
    description: The `builds` model as the last run left it, which tells this run whom to rebuild.
    schema: "{{ var('schema_prefix', '') }}staging"
    tables:
      - {name: builds}
