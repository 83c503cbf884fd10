seeds:
  - name: fhir_standard_terms
    description: Codes of HL7 and SNOMED CT that mark a kind of encounter, place, procedure or answer.
