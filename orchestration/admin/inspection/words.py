"""The units, values and words that staging could not read, and a draft of words.csv for them."""

from dataclasses import dataclass
from pathlib import Path

from orchestration.admin.inspection.drafts import COMMON_TEXT_ROWS, write_rows
from orchestration.ingest.seeds import meanings, units_of
from orchestration.warehouse import Warehouse

_VALUES_OF_A_CODE = 3
_WORDS_IN_A_TERM = 2
_VALUE_CURES = {
    "not_a_number": "codes.csv: value_map",
    "missing_unit": "codes.csv: unit",
    "out_of_bounds": "if the unit is wrong, codes.csv: unit_override",
}


@dataclass(frozen=True)
class UnreadWord:
    subject: str
    """A subject of words.csv, or `value` for a result that should be a number."""
    word: str
    places: list[str]
    """The codes whose rows have it, or else the tables."""
    concepts: list[str]
    reason: str
    rows: int

    @property
    def choices(self) -> list[str]:
        """What words.csv can map it to."""
        if self.subject == "value":
            return []
        if self.subject == "unit":
            return sorted({unit for concept in self.concepts for unit in units_of(concept)})
        return sorted(meanings().get(self.subject, ()))

    @property
    def is_drafted(self) -> bool:
        """Whether words.csv can map it, and it is no rare phrase, which may be about a patient."""
        is_phrase = self.reason == "unknown_level" and len(self.word.split()) > _WORDS_IN_A_TERM
        return bool(self.choices) and not (is_phrase and self.rows < COMMON_TEXT_ROWS)

    @property
    def cure(self) -> str:
        if self.subject == "unit":
            return "words.csv, or codes.csv: unit_override"
        return "words.csv" if self.choices else _VALUE_CURES.get(self.reason, "")


def unread_words(warehouse: Warehouse) -> list[UnreadWord]:
    """List the words not understood, commonest first, in used rows as well as rejected ones.

    A code that merely lacks its unit is left to the draft of codes.csv.
    """
    tables = warehouse.execute(
        "select substr(table_name, 5) as name from information_schema.columns"
        " where table_schema = :schema and column_name = 'failed_word'"
        " and substr(table_name, 5) in (select table_name from {marts}.row_counts)",
        schema=warehouse.qualify("{staging}"),
    )
    if not tables:
        return []
    failed = " union all ".join(
        f"select {'code' if name == 'observations' else repr(name)} as place, reason,"
        f" failed_subject as subject, failed_word as word from {{staging}}.stg_{name}"
        " where failed_word is not null and disposition in ('used', 'rejected')"
        for name in (table["name"] for table in tables)
    )
    rows = warehouse.execute(f"""
        with concepts as (
            select code, min(named_concept) as concept,
                bool_or(problem = 'missing_unit') as is_drafted
            from {{staging}}.stg_observation_codes group by code
        )
        select subject, word, list(distinct place order by place) as places,
            list(distinct concept) as concepts, min(reason) as reason, count(*) as rows
        from ({failed}) as failed left join concepts on failed.place = concepts.code
        where reason is distinct from 'missing_unit' or is_drafted is not true
        group by subject, word, case when subject = 'value' then place end
        qualify subject != 'value' or row_number() over (
            partition by subject, min(place) order by count(*) desc, word
        ) <= {_VALUES_OF_A_CODE}
        order by rows desc, subject, word, places""")
    return [UnreadWord(**row) for row in rows]


def write_words_draft(path: Path, words: list[UnreadWord]) -> None:
    rows = (
        [each.subject, each.word, "", each.rows, ", ".join(each.places), ", ".join(each.choices)]
        for each in words
    )
    write_rows(path, ["subject", "word", "meaning", "rows", "seen in", "choices"], rows)
