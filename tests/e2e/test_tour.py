"""The tour's files and commands give what it says they give."""

import re
import shlex

from tests.postgres_server import ROOT
from tests.sites import command_line


def test_the_tour(tmp_path, monkeypatch):
    page = (ROOT / "docs/tour.md").read_text(encoding="utf-8")
    names = iter(re.findall(r"`(input/\w+\.csv)`", page))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "input").mkdir()
    compared = 0
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "csv":
            (tmp_path / next(names)).write_text(block)
        elif language == "sh":
            for line in block.splitlines():
                outcome = command_line(*shlex.split(line)[1:])
                assert outcome.status == 0, outcome.err
        else:
            assert " ".join(block.split()) in " ".join(outcome.out.split())
            compared += 1
    assert compared == 5
    assert all((tmp_path / path).exists() for path in re.findall(r"`(site/\S+\.html)`", page))
