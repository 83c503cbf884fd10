models:
  - name: ward_beds
    description: One row per ward that the input lists, whether or not it has patients.
    columns:
      - name: ward
        description: The ward's name.
      - name: hospital
        description: The ward's hospital.
      - name: beds
        description: The ward's beds; null if the input does not say.
