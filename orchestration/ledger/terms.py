"""Reading a score's terms, of which it may store only those that differ from an earlier score's."""


def join_terms(revisions: str, kind: str = "inner", first_id: int = 0) -> str:
    """Return SQL that joins rows of score_revisions, by their alias, to their `terms`.

    `first_id` is the lowest id of the revisions and their bases, which bounds the scan.
    """
    terms = "{ledger}.score_terms"
    if first_id:
        terms = f"(select * from {terms} where revision_id >= {first_id})"
    return f"""
        cross join (values (false), (true)) as holders (is_base)
        {kind} join {terms} as terms
            on terms.revision_id = case
                when holders.is_base then {revisions}.terms_base_id else {revisions}.revision_id
            end
            and not (
                holders.is_base
                and strpos('|' || {revisions}.own_terms || '|', '|' || terms.term || '|') > 0
            )"""
