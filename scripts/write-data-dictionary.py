"""Write docs/data-dictionary.md from an empty warehouse. Run it after changing a view."""

import tempfile
from pathlib import Path

from orchestration.admin.new_site import create_site
from orchestration.ledger.reading import reading
from orchestration.pages.reports.dictionary import data_dictionary
from orchestration.steps.access import writing

with tempfile.TemporaryDirectory() as folder:
    settings = {"timezone": "UTC", "population": "all_adults", "input": {"path": "input"}}
    site = create_site(Path(folder), settings)
    # Opening a site for writing creates its tables and views.
    with writing(site):
        pass
    with reading(site) as reader:
        text = data_dictionary(reader) + "\n"
(Path(__file__).parent.parent / "docs" / "data-dictionary.md").write_text(text, encoding="utf-8")
