import pytest

from orchestration.admin.inspection.codes import UnreadCode, write_codes_draft
from orchestration.admin.inspection.guessing import guess


@pytest.mark.parametrize(
    ("code", "label", "concept"),
    [
        ("NA", None, "sodium"),
        ("Serum K", None, "potassium"),
        ("L17", "Creatinine [Mass/volume] in Blood", "creatinine"),
        ("LN:1988-5", None, "crp"),
        ("Lactate dehydrogenase", None, "ldh"),
        ("Blood urea nitrogen", None, "urea_nitrogen"),
        ("Interleukin 1β", None, "il1b"),
        ("Creatinine (µmol/L)", None, "creatinine"),
        ("ALT IU/L", None, "alt"),
        ("PT sec", None, "pt"),
        ("Creatinine mL/min", None, None),
        ("Vitamin K", None, None),
        ("Urine sodium", None, None),
        ("Neutrophils %", None, None),
        ("770-8", "Neutrophils/100 leukocytes in Blood", None),
        ("Direct bilirubin", None, None),
        ("Haemoglobin A1c", None, None),
        ("Albumin creatinine", None, None),
        ("1", "Non Invasive Blood Pressure systolic", "systolic_bp"),
        ("2", "Alanine Aminotransferase (ALT)", "alt"),
        ("3", "Pulmonary Artery Pressure systolic", None),
        ("4", "SpO2 Desat Limit", None),
        ("5", "Inspired Gas Temp.", None),
        ("6", "High Resp. Rate", None),
        ("7", "Albumin, Ascites", None),
        ("8", "Plasma Hemoglobin", None),
        ("9", "Arterial O2 Saturation", None),
        ("10", "Pulse pressure", None),
        ("11", "Sodium [urine]", None),
        ("K", "Ketones", None),
    ],
)
def test_a_name_suggests_its_own_test_and_no_relative(code, label, concept):
    guessed = guess(code, label)
    assert (guessed and guessed.concept) == concept


@pytest.mark.parametrize(
    ("label", "specimen", "concept"),
    [
        ("pH", "Blood", "ph"),
        ("pH", "Urine", None),
        ("Creatinine", "Jackson-Pratt drain", None),
        ("Oxygen Saturation", "Blood", None),
    ],
)
def test_only_a_blood_test_is_guessed_for_a_specimen(label, specimen, concept):
    guessed = guess("1", label, specimen)
    assert (guessed and guessed.concept) == concept


def test_a_blood_gas_keeps_its_specimen():
    assert guess("VBG-PH", None).specimen == "venous"


def test_the_draft_holds_no_formula(tmp_path):
    write_codes_draft(tmp_path / "draft.csv", [UnreadCode("=1+1", "@x", 1, [""], "", None, "", "")])
    assert (tmp_path / "draft.csv").read_text().splitlines()[1].startswith("'=1+1,,,,,,,'@x")
