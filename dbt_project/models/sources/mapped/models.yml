models:
  - {name: mapped__patients, description: "One row per version of each patient, as mapping.toml describes it."}
  - {name: mapped__admissions, description: "One row per version of each admission, as mapping.toml describes it."}
  - {name: mapped__observations, description: "One row per version of each observation, as mapping.toml describes it."}
  - {name: mapped__ward_stays, description: "One row per version of each ward stay, as mapping.toml describes it."}
  - {name: mapped__diagnoses, description: "One row per version of each diagnosis, as mapping.toml describes it."}
  - {name: mapped__medications, description: "One row per version of each dose, as mapping.toml describes it."}
  - {name: mapped__interventions, description: "One row per version of each intervention, as mapping.toml describes it."}
  - {name: mapped__wards, description: "One row per version of each ward, as mapping.toml describes it."}
