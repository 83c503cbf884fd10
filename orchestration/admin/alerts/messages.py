"""An alert's text, and the request body for each kind of webhook."""

import html
import re
from typing import Any
from urllib.parse import urlsplit

from orchestration.admin.alerts.health import PROBLEMS, in_utc
from orchestration.admin.alerts.record import Alert
from orchestration.core.site import Site
from orchestration.core.times import shown

_SENTENCES = PROBLEMS | {
    "recovered": "The job has published again.",
    "wrong_settings_cleared": "The settings can be read again.",
    "suspended_cleared": "The suspension has ended.",
    "taken_down_cleared": "The figures that were taken down have been replaced.",
    "withheld_cleared": "The alert on withheld scores is over.",
    "miscalibrated_cleared": "The alarm on miscalibration is over.",
    "discrimination_fell_cleared": "The alarm on discrimination is over.",
    "unmonitored_cleared": "The models are monitored again.",
    "test": "This is a test.",
}
_FORMATS_BY_DOMAIN = {
    ".hooks.slack.com": "slack",
    ".hooks.slack-gov.com": "slack",
    ".api.powerplatform.com": "teams",
    ".logic.azure.com": "teams",
}


def headline(site: Site, alert: Alert) -> str:
    return f"wardcast, {_name(site)}: " + " ".join(_SENTENCES[each] for each in alert.reasons)


def text(site: Site, alert: Alert) -> str:
    zone = site.settings.zone
    lines = [headline(site, alert), f"Raised at {shown(alert.raised_at, zone)}."]
    if alert.published_at:
        lines.append(f"The last publication was at {shown(alert.published_at, zone)}.")
    if PROBLEMS.keys() & alert.reasons:
        lines.append("`wardcast status` gives the cause, and what to do.")
    return "\n".join(lines)


def webhook_format(site: Site, url: str) -> str:
    """Return the format that the settings name, or else the one that the URL's host needs."""
    host = f".{urlsplit(url).hostname}"
    by_host = (name for domain, name in _FORMATS_BY_DOMAIN.items() if host.endswith(domain))
    return site.settings.alerts.webhook_format or next(by_host, "json")


def webhook_body(site: Site, alert: Alert, url: str) -> dict[str, Any]:
    words, kind = text(site, alert), webhook_format(site, url)
    if kind == "slack":
        # Slack acts on &, < and > even without mrkdwn, and decodes those three entities alone.
        return {"text": html.escape(words, quote=False), "mrkdwn": False, "unfurl_links": False}
    body = {
        "text": words,
        "site": _name(site),
        "reasons": alert.reasons,
        "raised_at": in_utc(alert.raised_at),
        "published_at": in_utc(alert.published_at),
    }
    # A workflow gets the plain fields too, since a site's own steps may read them.
    return body | _teams_message(words) if kind == "teams" else body


def _name(site: Site) -> str:
    return site.settings.alerts.name or site.folder.name


def _teams_message(words: str) -> dict[str, Any]:
    # A TextBlock would render Markdown. A TextRun only expands {{DATE()}} and {{TIME()}}, which
    # a break between the braces prevents.
    paragraphs = [
        {
            "type": "RichTextBlock",
            "inlines": [{"type": "TextRun", "text": run} for run in re.split("(?<={)(?={)", line)],
        }
        for line in words.splitlines()
    ]
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": paragraphs,
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None}
    return {"type": "message", "attachments": [attachment | {"content": card}]}
