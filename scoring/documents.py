"""JSON documents that people edit by hand: strict reading, freezing and one canonical spelling."""

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, NoReturn

from pydantic import BaseModel, ConfigDict, Field, ValidationError

MAX_DEPTH = 32
_PROBLEMS_SHOWN = 3
# Terminal escapes, and characters that UTF-8 or a warehouse's text column cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
# Far beyond any real figure, and small enough that no product with a patient's value overflows.
LARGEST_NUMBER = 1e12

Number = Annotated[
    float, Field(strict=True, allow_inf_nan=False, ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)
]
Positive = Annotated[Number, Field(gt=0)]


class Section(BaseModel):
    """A part of a document. It is immutable, and refuses a misspelt field."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class FrozenDict(dict[str, Any]):
    """A dict that refuses changes and, unlike a mapping proxy, can be pickled and dumped."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("a release cannot be changed")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


def quoted(text: object) -> str:
    """A user's text, made safe and short enough for a message."""
    return repr(str(text)[:60])


def nearest(name: str, known: list[str]) -> str:
    """A question that suggests the known name most like this one, if any is."""
    matches = get_close_matches(name[:100].lower(), known, n=1, cutoff=0.4)
    return f"; did you mean {matches[0]!r}?" if matches else ""


def printable(text: str) -> str:
    if found := _UNPRINTABLE.search(text):
        raise ValueError(f"holds the unprintable character {found.group()!r}; remove it")
    return text


def parse(text: str | bytes) -> Any:
    """Read JSON, raising ValueError in plain words where it is malformed or repeats a key."""
    try:
        unmarked = text.removeprefix("\ufeff") if isinstance(text, str) else text
        return json.loads(unmarked, object_pairs_hook=_without_duplicates)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise ValueError(f"it is not valid JSON at {where}: {error.msg}") from None
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise ValueError(f"it is nested more than {MAX_DEPTH} levels deep") from None


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {quoted(key)} appears more than once; keep one")
    return mapping


def frozen(value: Any, depth: int = 0) -> Any:
    """An unchangeable copy of a JSON value, with whole numbers as integers."""
    if depth > MAX_DEPTH:
        raise ValueError(f"is nested more than {MAX_DEPTH} levels deep")
    match value:
        case Mapping():
            return FrozenDict({printable(str(k)): frozen(v, depth + 1) for k, v in value.items()})
        case list() | tuple():
            return tuple(frozen(item, depth + 1) for item in value)
        case str():
            return printable(value)
        case float() if not math.isfinite(value):
            raise ValueError("holds NaN or infinity; use a finite number, or null")
        case float():
            return int(value) if value.is_integer() else float(value)
        case int() | None:
            return value
    raise ValueError(f"holds a {type(value).__name__}, which JSON cannot store")


def canonical(document: Any) -> bytes:
    """The same bytes whatever the spacing, key order or spelling of numbers."""
    return json.dumps(frozen(document, depth=-1), sort_keys=True, separators=(",", ":")).encode()


def content_id(prefix: str, document: BaseModel) -> str:
    # Defaults are left out, so that a new optional field will not rename old releases.
    content = canonical(document.model_dump(mode="json", exclude_defaults=True))
    return f"{prefix}-{hashlib.sha256(content).hexdigest()[:12]}"


def explain(error: ValidationError) -> str:
    """A validation error as one line that names the fields at fault."""
    problems = error.errors(include_url=False)
    # A misspelt field is also reported as missing, and the misspelling is the cause.
    problems.sort(key=lambda problem: problem["type"] != "extra_forbidden")
    text = "; ".join(_problem(problem) for problem in problems[:_PROBLEMS_SHOWN])
    more = len(problems) - _PROBLEMS_SHOWN
    return f"{text}; and {more} more" if more > 0 else text


def _problem(problem: Mapping[str, Any]) -> str:
    field = ".".join(quoted(part)[1:-1] for part in problem["loc"])
    if problem["type"] == "extra_forbidden":
        return f"{field} is an unknown field"
    if problem["type"] == "missing":
        return f"{field} is missing"
    if problem["input"] is None:
        return f"{field} is null and must be filled in"
    if problem["type"] == "finite_number":
        return f"{field} is NaN or infinity, and must be a finite number"
    if problem["type"] in ("model_type", "dict_type"):
        return f"{field} should be an object, in braces"
    if problem["type"] == "tuple_type":
        return f"{field} should be a list, in square brackets"
    message = re.sub("^(Value error,|Input|String|Tuple|Dictionary) ", "", problem["msg"])
    return f"{field} {message}".lstrip()
