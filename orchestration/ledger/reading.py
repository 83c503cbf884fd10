"""Opening a site's published tables for reading. Quick to import."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from orchestration.core.site import Site
from orchestration.ledger.format import refuse_newer
from orchestration.warehouse import Reader, open_reader


@contextmanager
def reading(site: Site) -> Iterator[Reader]:
    with closing(open_reader(site)) as reader:
        refuse_newer(reader.stored_format())
        yield reader
