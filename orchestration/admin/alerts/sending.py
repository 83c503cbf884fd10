"""Delivering one alert to one destination: the webhook, or an e-mail address."""

import json
import os
import smtplib
import ssl
import urllib.request
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError, URLError

from orchestration.admin.alerts.messages import headline, text, webhook_body
from orchestration.admin.alerts.record import Alert
from orchestration.core.errors import WardcastError
from orchestration.core.site import Site

WEBHOOK = "webhook"
URL_VARIABLE = "WARDCAST_WEBHOOK_URL"
TOKEN_VARIABLE = "WARDCAST_WEBHOOK_TOKEN"
PASSWORD_VARIABLE = "WARDCAST_SMTP_PASSWORD"
_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_TIMEOUT_SECONDS = 15


class SendingError(WardcastError):
    """Its message holds neither a secret nor the server's own words, which may quote one."""


def destinations(site: Site) -> list[str]:
    """List each address apart, so that a retry for one does not repeat the alert to the rest."""
    settings = site.settings.alerts
    return [*([WEBHOOK] if settings.webhook else []), *dict.fromkeys(settings.email_to)]


def send(site: Site, alert: Alert, destination: str) -> None:
    try:
        if destination == WEBHOOK:
            _post(site, alert)
        else:
            _mail(site, alert, destination)
    except (OSError, HTTPException, ValueError) as error:
        raise SendingError(_cause(error)) from None


def _secret(variable: str) -> str:
    if not os.environ.get(variable):
        raise SendingError(f"{variable} is not set")
    return os.environ[variable]


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would drop the body, pass on the token, and take a sign-in page for a delivery."""

    def redirect_request(self, *arguments: Any) -> None:
        return None


def _post(site: Site, alert: Alert) -> None:
    url = _secret(URL_VARIABLE)
    if not url.startswith(("https://", "http://")):
        raise SendingError(f"{URL_VARIABLE} does not start with https:// or http://")
    body = webhook_body(site, alert, url)
    headers = {"Content-Type": "application/json"}
    if token := os.environ.get(TOKEN_VARIABLE):
        headers["Authorization"] = f"Bearer {token}"
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    urllib.request.build_opener(_NoRedirects).open(request, timeout=_TIMEOUT_SECONDS).close()


def _mail(site: Site, alert: Alert, address: str) -> None:
    settings = site.settings.alerts
    assert settings.smtp_host and settings.email_from
    message = EmailMessage()
    message["From"], message["To"] = settings.email_from, address
    message["Subject"] = headline(site, alert)
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = make_msgid(domain=settings.email_from.rpartition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(text(site, alert), cte="quoted-printable")

    place = settings.smtp_host, settings.smtp_port or _PORTS[settings.smtp_security]
    # smtplib's own default accepts any certificate.
    verifying = ssl.create_default_context()
    with closing(
        smtplib.SMTP_SSL(*place, timeout=_TIMEOUT_SECONDS, context=verifying)
        if settings.smtp_security == "tls"
        else smtplib.SMTP(*place, timeout=_TIMEOUT_SECONDS)
    ) as server:
        if settings.smtp_security == "starttls":
            server.starttls(context=verifying)
        if settings.smtp_user:
            server.login(settings.smtp_user, _secret(PASSWORD_VARIABLE))
        server.send_message(message)
        # The message has been accepted, so a fault now must not have it sent again.
        with suppress(OSError):
            server.quit()


def _cause(error: object) -> str:
    match error:
        case HTTPError(code=code) | smtplib.SMTPResponseException(smtp_code=code):
            return f"the server answered {code}"
        case URLError():
            return _cause(error.reason)
        case smtplib.SMTPRecipientsRefused():
            return "the server refused the address"
        case smtplib.SMTPNotSupportedError():
            return "the server does not offer the encryption or sign-in that the settings ask for"
        case ssl.SSLCertVerificationError():
            return "the server's certificate is not trusted. Name its issuer's in SSL_CERT_FILE"
        case OSError(strerror=str(reason)):
            return reason
        case OSError():
            return "the server did not answer"
    return f"the address, a secret or the answer is malformed ({type(error).__name__})"
