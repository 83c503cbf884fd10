models:
  - name: fhir_terms
    description: >
      One row per term and meaning, standard or the site's own.
  - name: fhir_encounters
    description: >
      One row for each encounter as it now stands, with the admission that it is, or is part of
      through up to two parents.
  - name: fhir_places
    description: >
      One row for each location, with the ward that a bed or room lies in.
  - name: fhir__patients
    description: >
      The contract's patients, one row for each version of a Patient.
  - name: fhir__admissions
    description: >
      The contract's admissions, one row for each version of an Encounter. Those of other kinds
      stay, marked as not needed, so that a change to one rebuilds its patient.
  - name: fhir__observations
    description: >
      The contract's observations, one row for each version of an Observation and of each of its
      components.
  - name: fhir__ward_stays
    description: >
      One row per version of each ward stay, from the locations of an admission and its parts.
  - name: fhir__diagnoses
    description: >
      The contract's diagnoses, one row for each version of a Condition.
  - name: fhir__medications
    description: >
      One row per version of each dose, from MedicationAdministration.
  - name: fhir__interventions
    description: >
      The contract's interventions, one row for each version of a Procedure.
  - name: fhir__wards
    description: >
      One row per version of each ward, the locations whose physical type is a ward.
