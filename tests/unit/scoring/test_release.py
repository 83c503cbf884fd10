import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import ValidationError

from scoring.registry import RISK_MODELS
from scoring.release import MAX_DOCUMENT_BYTES, Release, ReleaseError, bundled_releases
from tests.unit.scoring import invented_releases as invented

ROOT = Path(__file__).parents[3]
MANUAL = (ROOT / "docs" / "releases.md").read_text(encoding="utf-8")
TEMPLATES = {
    json.loads(text)["model"]: text for text in re.findall(r"```json\n(.*?)```", MANUAL, re.DOTALL)
}
REMOVED = object()
CRP = "parameters.mixed_models.crp"


def edited(model, path, value):
    """The JSON of an invented release, with one dotted path changed."""
    document = json.loads(getattr(invented, model)().to_json())
    *parents, key = path.split(".")
    section = document
    for parent in parents:
        section = section[parent]
    if value is REMOVED:
        del section[key]
    else:
        section[key] = value
    return json.dumps(document)


def refusal(text):
    with pytest.raises(ReleaseError) as caught:
        Release.from_json(text)
    message = str(caught.value)
    assert message.isprintable()
    assert len(message) < 400
    return message


@pytest.mark.parametrize("release", [*invented.all_releases(), *bundled_releases()])
def test_round_trips(release):
    for copy in (Release.from_json(release.to_json()), pickle.loads(pickle.dumps(release))):
        assert copy == release
        assert copy.release_id == release.release_id
    assert re.fullmatch(rf"{release.model}-[0-9a-f]{{12}}", release.release_id)


def test_stored_releases_keep_their_ids():
    # Warehouses store ids, so a change to the canonical form would orphan their history.
    assert [each.release_id for each in (*bundled_releases(), *invented.all_releases())] == [
        "dynamic_48h-0bd1dbc98176",
        "dynamic_48h-01315b0c6dec",
        "carm_n-ff054b4ac942",
        "carm_nb-18f7bddb9dd5",
        "day_4-6e69fdabd69b",
        "dynamic_stay-90765c97eb5c",
    ]


def test_id_ignores_layout_key_order_and_the_spelling_of_numbers():
    text = edited("carm_nb", "evidence", {"n": 1, "folds": [0, 2.5]})
    respelt = json.loads(
        text.replace("[0, 2.5]", "[-0.0, 25e-1]").replace("age:covid_19", "covid_19:age"),
        parse_int=float,
        object_pairs_hook=lambda pairs: dict(reversed(pairs)),
    )
    del respelt["notes"]
    first, second = Release.from_json(text), Release.from_json(json.dumps(respelt, indent=7))
    assert first.release_id == second.release_id
    assert list(first.terms) == list(second.terms)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("terms.age", 0.08000000000000002),
        (f"{CRP}.sigma2", 401),
        ("origin", "demo"),
        ("population", "covid"),
        ("source", "Another source"),
        ("evidence", {"auroc": 0.8}),
    ],
)
def test_id_changes_with_content(path, value):
    assert Release.from_json(edited("day_4", path, value)).release_id != invented.day_4().release_id


def test_an_export_can_be_edited_by_hand_even_with_a_stale_id():
    [published] = bundled_releases()
    text = published.to_json().replace('"baseline_hazard": null', '"baseline_hazard": 0.02')
    release = Release.from_json(text.replace("{", f'{{"release_id": "{published.release_id}",', 1))
    assert release.parameters.baseline_hazard == 0.02
    assert release.release_id != published.release_id


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-16-le"])
def test_reads_a_file_as_notepad_saves_it(encoding):
    text = "\ufeff" + invented.carm_n().to_json().replace("\n", "\r\n")
    assert Release.from_json(text.encode(encoding) if encoding else text) == invented.carm_n()


def test_cannot_be_changed():
    release = Release.from_json(edited("day_4", "evidence", {"folds": [{"auroc": 0.8}]}))
    with pytest.raises(ValidationError):
        release.origin = "published"
    for mapping in (release.terms, release.parameters.mixed_models, release.evidence["folds"][0]):
        with pytest.raises(TypeError, match="cannot be changed"):
            mapping["age"] = 1


@pytest.mark.parametrize(
    ("model", "path", "value", "expected"),
    [
        ("carm_n", "format_version", 2, "newer than 1"),
        ("carm_n", "model", "news2", "model should be 'dynamic_48h'"),
        ("carm_n", "source", "  ", "source should have at least 1 character"),
        ("carm_n", "source", REMOVED, "source is missing"),
        ("carm_n", "source", "a\x1b[2J", "source holds the unprintable character"),
        ("carm_n", "sauce\n", "x", "sauce\\n is an unknown field"),
        ("carm_n", "parent_release_id", "last one", "parent_release_id should match"),
        ("carm_n", "training_window.end", "2019-01-01", "training_window ends before it starts"),
        ("carm_n", "terms", {}, "at least one term"),
        ("carm_n", "terms.log_heartrate", 1, "did you mean 'log_heart_rate'?"),
        ("carm_n", "terms.age:covid", 1, "did you mean 'age:covid_19'?"),
        ("carm_n", "terms.albumin", 1, "'albumin', an unknown term for carm_n"),
        ("carm_n", "terms.covid_19:age", 1, "'age:covid_19' in both orders"),
        ("carm_n", "terms.alertness_voice:alertness_pain", 1, "unknown term"),
        ("carm_n", "terms.age", float("nan"), "terms.age is NaN or infinity"),
        ("carm_n", "terms.age", float("-inf"), "terms.age is NaN or infinity"),
        ("carm_n", "terms.age", 1e300, "terms.age should be less than"),
        ("carm_n", "terms.age", "0,04", "terms.age should be a valid number"),
        ("carm_n", "terms.age", True, "terms.age should be a valid number"),
        ("carm_n", "terms.age", None, "terms.age is null and must be filled in"),
        ("carm_n", "parameters.cut_offs", [0.14, 0.11, 0.09], "cut_offs must rise"),
        ("carm_n", "parameters.cut_offs", [9, 11, 14], "should be less than 1"),
        ("carm_n", "parameters.baseline_hazard", 1, "baseline_hazard is an unknown field"),
        ("carm_n", "parameters", [], "parameters should be an object"),
        ("carm_n", "parameters.kind", "forest", "parameters is of the unknown kind 'forest'"),
        ("carm_n", "notes", "one note", "notes should be a list"),
        ("carm_n", "evidence", {"c": [float("nan")]}, "evidence holds NaN or infinity"),
        ("carm_n", "evidence", {"c": "\ud800"}, "evidence holds the unprintable"),
        ("carm_n", "evidence", {"c": json.loads("[" * 40 + "]" * 40)}, "nested more than"),
        ("dynamic_48h", "parameters.baseline_hazard", 0, "should be greater than 0"),
        ("day_4", CRP, REMOVED, f"needs its mixed model, {CRP}"),
        ("day_4", "terms.platelets_slope", REMOVED, "no term uses parameters.mixed_models.plat"),
        ("day_4", "parameters.mixed_models.LDH", invented.CRP_MODEL, "did you mean 'ldh'?"),
        ("day_4", f"{CRP}.G", [[1, 2], [2, 1]], "crp.G must be positive semi-definite"),
        ("day_4", f"{CRP}.G", [[-1, 0], [0, -1]], "crp.G must be positive semi-definite"),
        ("day_4", f"{CRP}.G", [[4, 1], [0, 4]], "crp.G must be symmetric"),
        ("day_4", f"{CRP}.sigma2", 0, "crp.sigma2 should be greater than 0"),
    ],
)
def test_a_bad_field_is_named(model, path, value, expected):
    assert expected in refusal(edited(model, path, value))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "not valid JSON at line 1"),
        ('{\n"model": "day_4",\n}', "not valid JSON at line 3"),
        ("[]", "one JSON object"),
        ('{"terms": {"age": 1, "age": 2}}', "'age' appears more than once"),
        (b'{"source": "\xb5mol"}', "save it as UTF-8"),
        ("[" * 100_000, "nested more than"),
        (" " * (MAX_DOCUMENT_BYTES + 1), "larger than the limit of 5 MB"),
    ],
    ids=range(7),
)
def test_a_bad_document_is_refused(text, expected):
    assert expected in refusal(text)


def test_a_release_too_large_to_read_back_cannot_be_made():
    fields = dict(invented.carm_n()) | {"evidence": {"curve": "x" * MAX_DOCUMENT_BYTES}}
    with pytest.raises(ValidationError, match="larger than the limit"):
        Release(**fields)


PAPERS = [name for name, model in RISK_MODELS.items() if model.paper]


@pytest.mark.parametrize("model", PAPERS)
def test_a_template_imports_only_once_filled_in(model):
    template = TEMPLATES[model]
    assert "source is null and must be filled in" in refusal(template)
    with_source = template.replace('"source": null', '"source": "Supplement, table 3"')
    if model == "dynamic_48h":
        release = Release.from_json(with_source)
        assert release.terms == bundled_releases()[0].terms
        assert release.parameters.baseline_hazard is None
    else:
        assert "terms.age is null" in refusal(with_source)
    assert Release.from_json(with_source.replace("null", "0.5")).model == model


@pytest.mark.parametrize("model", PAPERS)
def test_the_manual_names_every_term_of_the_paper(model):
    for name in (term.name for term in RISK_MODELS[model].candidates):
        if ":" not in name and not name.startswith("age_under_"):
            stem = re.sub("(_latest|_mean|_min|_max|_trend)?(_not_recorded)?$", "", name)
            assert f"`{name}`" in MANUAL or f"`{stem}`" in MANUAL or f"`{stem}_trend`" in MANUAL


def test_the_registry_loads_without_numpy_or_pydantic_and_releases_without_pandas():
    show = "print(sorted({'numpy', 'pandas', 'pydantic'} & set(sys.modules)))"
    code = f"import sys, scoring.registry; {show}; import scoring.release; {show}"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert loaded.splitlines() == ["[]", "['numpy', 'pydantic']"]
