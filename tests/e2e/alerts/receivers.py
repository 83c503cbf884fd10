"""A webhook and a mail server on loopback, which keep what they are sent."""

import email
import email.policy
import json
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.postgres_server import free_port

SECRET_PATH = "/hooks/s3cret-path"
SMTP_PASSWORD = "s3cret-password"


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status in (200, 202):
            self.server.received.append(body | {"token": self.headers["Authorization"]})
        self.send_response(self.server.status, f"Answering {self.path}")
        self.send_header("Location", "/sign-in")
        self.end_headers()

    def do_GET(self):
        self.send_response(200)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Webhook(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Hook)
        self.status, self.received = 200, []
        self.url = f"http://127.0.0.1:{self.server_port}{SECRET_PATH}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()

    @property
    def reasons(self):
        return [alert["reasons"] for alert in self.received]


class Mailbox:
    def __init__(self):
        self.port, self.received, self.refused = free_port(), [], set()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such person"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.received.append(
            email.message_from_bytes(envelope.content, policy=email.policy.default)
        )
        return "250 OK"


def certificate(folder):
    """A file with a key and its self-signed certificate for 127.0.0.1."""
    file = folder / "server.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout - -addext"
    file.write_bytes(subprocess.check_output([*command.split(), "subjectAltName=IP:127.0.0.1"]))
    return file


@contextmanager
def mail_server(security="none", certificate_file=None):
    """With encryption, it takes mail only from someone who has signed in."""
    mailbox, options = Mailbox(), {}
    if security != "none":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate_file)
        options = {
            "tls_context" if security == "starttls" else "ssl_context": context,
            "auth_required": True,
            "auth_require_tls": security == "starttls",
            "authenticator": lambda *details: AuthResult(
                success=details[-1].password == SMTP_PASSWORD.encode(), handled=False
            ),
        }
    server = Controller(mailbox, "127.0.0.1", mailbox.port, server_hostname="test", **options)
    server.start()
    try:
        yield mailbox
    finally:
        server.stop()
