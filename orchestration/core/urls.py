"""Keeping passwords out of URLs, which are written to settings and shown in messages."""

import re
from urllib.parse import unquote_plus

from orchestration.core.errors import ConfigurationError

# A password may hold a / or ?. After a port, an @ in the query is only part of an option.
_AFTER_USER = re.compile(r"[^:/]+://[^:/\[]*:(?!@)([^?]*|(?!\d+[/,]).*)@", re.DOTALL)
_AS_OPTION = re.compile(r"(\b|ssl)(password|passwd|pwd)\s*=", re.IGNORECASE)


def refuse_password(url: str, subject: str, variable: str) -> None:
    """Refuse a URL with a password. `subject` names it, and `variable` is the right place."""
    if _AFTER_USER.match(url) or _AS_OPTION.search(unquote_plus(url.partition("?")[2])):
        raise ConfigurationError(
            f"{subject} holds a password. Take it out, and set {variable} instead."
        )
