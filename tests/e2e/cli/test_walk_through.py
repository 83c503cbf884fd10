"""docs/connecting.md, step by step."""

import re
import shlex
from pathlib import Path

from tests.sites import command_line

PAGE = Path(__file__).parents[3] / "docs/connecting.md"
BLOCK = re.compile(
    r"(?:^`(?P<file>[^`\n]+)`\n\n)?^```(?P<kind>\w+)\n(?P<text>.*?)^```", re.M | re.S
)


def test_the_page_leads_to_a_first_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed, lines_checked = [], 0
    for block in BLOCK.finditer(PAGE.read_text(encoding="utf-8")):
        if block["file"] == "site/codes.csv":
            # So far the site has only been inspected.
            assert "CREAT,creatinine" in Path("site/codes.draft.csv").read_text(encoding="utf-8")
            assert not Path("site/codes.csv").exists()
            assert not Path("site/warehouse.duckdb").exists()
        if block["file"]:
            Path(block["file"]).parent.mkdir(exist_ok=True)
            Path(block["file"]).write_text(block["text"], encoding="utf-8")
        elif block["kind"] == "sh":
            for command in block["text"].splitlines():
                outcome = command_line(*shlex.split(command)[1:])
                assert outcome.status == 0, outcome.err
                printed = [line.split() for line in outcome.out.splitlines()]
        else:
            for line in block["text"].splitlines():
                assert line.split() in printed
                lines_checked += 1
    assert lines_checked == 11
