"""Telling a fresh delivery from a file that was only copied, moved or packed."""

from collections import defaultdict
from dataclasses import dataclass

from orchestration.ingest.file_names import in_load_order, position, series_of, stem_and_suffix

Content = tuple[str, str]
Series = tuple[str, tuple[str, int]]


@dataclass(frozen=True)
class Sighting:
    """A file as it was when a load looked at it."""

    table_name: str
    path: str
    content_hash: str
    size: int
    mtime_ns: int
    ctime_ns: int

    @property
    def content(self) -> Content:
        return self.table_name, self.content_hash


class Recogniser:
    """Remembers the files seen and loaded, in order, and judges the next one by them."""

    def __init__(self, withdrawn: set[int], date_order: str | None) -> None:
        self.at_path: dict[str, Sighting] = {}
        self.sightings: dict[Content, list[Sighting]] = defaultdict(list)
        self.last_file_id: dict[Content, int] = {}
        self._withdrawn = withdrawn
        self._date_order = date_order
        self._loaded_from: dict[Content, list[str]] = defaultdict(list)
        self._delivering_paths: set[str] = set()
        self._last_of_series: dict[Series, int] = {}
        self._series_end: dict[Series, str] = {}

    def note_loaded(self, file_id: int, content: Content, path: str) -> None:
        self.last_file_id[content] = file_id
        self._loaded_from[content].append(path)
        self._delivering_paths.add(path)
        self._last_of_series[content[0], series_of(path)] = file_id

    def note_seen(self, seen: Sighting, is_delivery: bool) -> None:
        self.at_path[seen.path] = seen
        self.sightings[seen.content].append(seen)
        if is_delivery:
            series = seen.table_name, series_of(seen.path)
            names = [self._series_end.get(series, seen.path), seen.path]
            self._series_end[series] = in_load_order(names, self._date_order)[-1]

    def is_withdrawn(self, seen: Sighting) -> bool:
        return self.last_file_id.get(seen.content) in self._withdrawn

    def is_copied_folder(self, folder: dict[str, Sighting]) -> bool:
        """Whether every file seen before has a new time and its old content, as after `cp -r`."""
        pairs = [(self.at_path[path], now) for path, now in folder.items() if path in self.at_path]
        return not all(self.is_withdrawn(now) for _, now in pairs) and all(
            old.content == now.content and old.mtime_ns != now.mtime_ns for old, now in pairs
        )

    def is_delivery(self, seen: Sighting, folder: dict[str, Sighting]) -> bool:
        """Whether the hospital has sent this file. `folder` is every file that is there now."""
        if seen.content not in self.last_file_id:
            return True
        loaded_from = self._loaded_from[seen.content]
        if not self.sightings[seen.content] and seen.path in loaded_from:
            # A restore has listed it as withdrawn, and may have changed its time.
            return False

        def still_holds_it(path: str) -> bool:
            return path in folder and folder[path].content == seen.content

        if before := self.at_path.get(seen.path):
            if before.content != seen.content:
                return seen.path in self._delivering_paths
            is_original = seen.path in loaded_from or not any(map(still_holds_it, loaded_from))
            return is_original and before.mtime_ns != seen.mtime_ns
        # A rename keeps the time of last writing, which a fresh extract of equal content lacks.
        is_renamed = any(
            other.mtime_ns == seen.mtime_ns and not still_holds_it(other.path)
            for other in self.sightings[seen.content]
        )
        is_copy = any(_is_copy(seen.path, path) for path in loaded_from)
        return not (is_renamed or is_copy) and self._continues_series(seen)

    def changes_anything(self, delivery: Sighting) -> bool:
        """Whether it differs from what its path, or else its series, last delivered."""
        loaded_as = self.last_file_id.get(delivery.content)
        if loaded_as is None or loaded_as in self._withdrawn:
            return True
        if before := self.at_path.get(delivery.path):
            return self.last_file_id.get(before.content, 0) > loaded_as
        return self._last_of_series[delivery.table_name, series_of(delivery.path)] > loaded_as

    def _continues_series(self, seen: Sighting) -> bool:
        series = seen.table_name, series_of(seen.path)
        end = self._series_end.get(series)
        return (
            end is not None
            and series in self._last_of_series
            and position(seen.path) != position(end)
            and in_load_order([end, seen.path], self._date_order)[-1] == seen.path
        )


def _is_copy(name: str, original: str) -> bool:
    """Whether it has the original's name in another folder, other than the next day's folder."""
    return stem_and_suffix(name)[0] == stem_and_suffix(original)[0] and (
        series_of(name) != series_of(original) or position(name) == position(original)
    )
