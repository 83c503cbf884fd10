models:
  - name: mapped__patients
    description: >
      The contract's patients, as the site's mapping.toml describes them.
  - name: mapped__admissions
    description: >
      The contract's admissions, as the site's mapping.toml describes them.
  - name: mapped__observations
    description: >
      The contract's observations, as the site's mapping.toml describes them.
  - name: mapped__ward_stays
    description: >
      The contract's ward stays, as the site's mapping.toml describes them.
  - name: mapped__diagnoses
    description: >
      The contract's diagnoses, as the site's mapping.toml describes them.
  - name: mapped__medications
    description: >
      The contract's medications, as the site's mapping.toml describes them.
  - name: mapped__interventions
    description: >
      The contract's interventions, as the site's mapping.toml describes them.
  - name: mapped__wards
    description: >
      The contract's wards, as the site's mapping.toml describes them.
