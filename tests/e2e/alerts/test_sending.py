"""Delivery, against real servers. A site that has never run is overdue, which needs no run."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from orchestration.admin.alerts.messages import webhook_format
from orchestration.core.errors import ConfigurationError
from tests.e2e.alerts.receivers import SMTP_PASSWORD, certificate, mail_server
from tests.sites import SiteUnderTest


def email(mailbox, **changes):
    return {
        "email_to": ["ann@example.org"],
        "email_from": "wardcast@example.org",
        "smtp_host": "127.0.0.1",
        "smtp_port": mailbox.port,
        "smtp_security": "none",
    } | changes


@pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS")
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_needs_a_trusted_server_and_the_right_password(security, tmp_path, monkeypatch):
    pem = certificate(tmp_path)
    with mail_server(security, pem) as mailbox:
        settings = email(mailbox, smtp_security=security, smtp_user="job", name='St "Mary" Süd')
        site = SiteUnderTest.create(tmp_path, None, alerts=settings)
        assert "certificate is not trusted" in site.cli("alerts", "test").err
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        assert "WARDCAST_SMTP_PASSWORD is not set" in site.cli("alerts", "test").err
        monkeypatch.setenv("WARDCAST_SMTP_PASSWORD", "wrong")
        outcome = site.cli("alerts", "test")
        assert (outcome.status, "answered 535" in outcome.err) == (1, True)
        monkeypatch.setenv("WARDCAST_SMTP_PASSWORD", SMTP_PASSWORD)
        assert site.cli("alerts", "test").status == 0
    (message,) = mailbox.received
    assert message["Subject"] == 'wardcast, St "Mary" Süd: This is a test.'


def test_mail_is_not_sent_in_the_clear_to_a_server_without_starttls(tmp_path):
    with mail_server() as mailbox:
        site = SiteUnderTest.create(tmp_path, None, alerts=email(mailbox, smtp_security="starttls"))
        assert "does not offer the encryption" in site.cli("alerts", "test").err
    assert mailbox.received == []


def test_an_unsent_alert_shows_and_is_sent_later_to_only_those_who_missed_it(tmp_path, hook):
    with mail_server() as mailbox:
        addresses = ["ann@example.org", "bob@example.org"]
        settings = email(mailbox, email_to=addresses, webhook=True)
        site = SiteUnderTest.create(tmp_path, None, alerts=settings)
        mailbox.refused.add("bob@example.org")
        for hook.status in (503, 302):
            outcome = site.cli("alerts", "check")
            assert outcome.status == 1
            assert f"webhook could not be sent: the server answered {hook.status}" in outcome.err
        shown = site.cli("status").out
        assert "bob@example.org could not be sent: the server refused the address" in shown
        assert "unsent_alerts" in json.loads(site.cli("status", "--json").out)["problems"]
        assert "s3cret" not in outcome.err + shown + (tmp_path / "state/alerts.json").read_text()

        hook.status, mailbox.refused = 200, set()
        assert [site.cli("alerts", "check").status for _ in range(2)] == [0, 0]
    assert [message["To"] for message in mailbox.received] == addresses
    assert "Nothing was published by the deadline" in mailbox.received[0].get_content()
    assert hook.reasons == [["overdue"]]
    assert "could not be sent" not in site.cli("status").out


def test_the_webhooks_secrets_come_from_the_environment_and_are_never_shown(
    tmp_path, hook, monkeypatch
):
    site = SiteUnderTest.create(tmp_path, None, alerts={"webhook": True})
    monkeypatch.setenv("WARDCAST_WEBHOOK_TOKEN", "s3cret-token")
    assert site.cli("alerts", "test").status == 0
    assert hook.received[0]["token"] == "Bearer s3cret-token"
    for url, cause in {
        "": "WARDCAST_WEBHOOK_URL is not set",
        hook.url.removeprefix("http://"): "does not start with https://",
        f"{hook.url} and more": "malformed",
    }.items():
        monkeypatch.setenv("WARDCAST_WEBHOOK_URL", url)
        outcome = site.cli("alerts", "test")
        assert (outcome.status, cause in outcome.err, "s3cret" in outcome.err) == (1, True, False)


MARKED_UP = "<!channel> A&E [a](http://b) *c* {{DATE(2027-01-02T03:04:05Z)}}"


def test_teams_gets_an_adaptive_card_in_which_the_sites_name_stays_text(tmp_path, hook):
    settings = {"webhook": True, "webhook_format": "teams", "name": MARKED_UP}
    site = SiteUnderTest.create(tmp_path, None, alerts=settings)
    # A workflow accepts a request before it runs.
    hook.status = 202
    assert site.cli("alerts", "test").status == 0
    (body,) = hook.received
    (attachment,) = body["attachments"]
    card = attachment.pop("content")
    assert (body["type"], body["reasons"]) == ("message", ["test"])
    assert attachment == {
        "contentType": "application/vnd.microsoft.card.adaptive",
        "contentUrl": None,
    }
    assert (card["type"], card["version"]) == ("AdaptiveCard", "1.2")
    assert {block["type"] for block in card["body"]} == {"RichTextBlock"}
    runs = [run["text"] for run in card["body"][0]["inlines"] if run["type"] == "TextRun"]
    assert "".join(runs) == f"wardcast, {MARKED_UP}: This is a test."
    assert not any("{{" in run for run in runs)


def test_slack_gets_escaped_text_that_mentions_nobody(tmp_path, hook):
    settings = {"webhook": True, "webhook_format": "slack", "name": MARKED_UP}
    assert SiteUnderTest.create(tmp_path, None, alerts=settings).cli("alerts", "test").status == 0
    (body,) = hook.received
    assert body["text"].startswith("wardcast, &lt;!channel&gt; A&amp;E [a](http://b) *c* {{DATE")
    assert body["mrkdwn"] is False


def test_teams_and_slack_are_known_by_their_hosts(tmp_path):
    site = SiteUnderTest.create(tmp_path, None, alerts={"webhook": True}).site
    hosts = {
        "hooks.slack.com": "slack",
        "prod-00.uksouth.logic.azure.com:443": "teams",
        "default00.00.environment.API.powerplatform.com:443": "teams",
        "hooks.slack.com.example.org": "json",
        "example.org/hooks.slack.com": "json",
    }
    assert {host: webhook_format(site, f"https://{host}/path") for host in hosts} == hosts


def test_a_full_disk_neither_loses_nor_repeats_an_alert(tmp_path, hook):
    own_mounts = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*own_mounts, "true"]).returncode:
        pytest.skip("This account cannot mount a small disk of its own")
    SiteUnderTest.create(tmp_path / "site", None, alerts={"webhook": True})
    (tmp_path / "disk").mkdir()
    script = """
        mount -t tmpfs -o size=128k none disk && cp site/wardcast.toml disk || exit 9
        WARDCAST_WEBHOOK_URL= "$0" --site disk alerts check
        cat /dev/zero > disk/filler
        "$0" --site disk alerts check && "$0" --site disk alerts check
    """
    wardcast = Path(sys.executable).with_name("wardcast")
    subprocess.run([*own_mounts, "sh", "-c", script, wardcast], cwd=tmp_path, check=True)
    assert hook.reasons == [["overdue"]]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"email_to": ["ann@example.org"]}, "needs email_to, email_from and smtp_host"),
        ({"email_to": ["ann@example.org, bob@example.org"]}, "alerts.email_to.0"),
        ({"smtp_user": "job", "smtp_security": "none"}, "a password is sent only with"),
        ({"smtp_password": "x"}, "no such setting"),
        ({"deadline": "08:00+01:00"}, "no offset"),
        ({"name": "two\nlines"}, "alerts.name"),
    ],
)
def test_wrong_settings_are_refused(tmp_path, settings, cause):
    with pytest.raises(ConfigurationError, match=cause):
        SiteUnderTest.create(tmp_path, None, alerts=settings)


def test_checking_with_nowhere_to_send_is_an_error(tmp_path):
    outcome = SiteUnderTest.create(tmp_path, None).cli("alerts", "check")
    assert (outcome.status, "nowhere to go" in outcome.err) == (2, True)
