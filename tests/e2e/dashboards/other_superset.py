"""Stands for a hospital's Superset: it has the stock settings, and an administrator imports a file.

Run by Superset's Python, with the file and the database's password. Prints its address, and serves.
"""

import json
import sys
from pathlib import Path

from superset import db, security_manager
from superset.app import create_app
from werkzeug import Response
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import make_server

bundle, password = sys.argv[1:]
app = create_app()
app.config["WTF_CSRF_ENABLED"] = False
with app.app_context():
    role = security_manager.find_role("Admin")
    security_manager.add_user("wardcast", "An", "Admin", "admin@localhost", role, "for a test")
    db.session.commit()

client = app.test_client()
client.post("/login/", data={"username": "wardcast", "password": "for a test"})
with Path(bundle).open("rb") as file:
    passwords = json.dumps({"databases/wardcast.yaml": password} if password else {})
    form = {"formData": (file, "dashboards.zip"), "passwords": passwords}
    answer = client.post("/api/v1/dashboard/import/", data=form)
assert answer.status_code == 200, answer.text

# The sign-in page reports its events as it closes, and the answer's cookie can undo the sign-in.
without_events = DispatcherMiddleware(app, {"/superset/log": Response(status=204)})
server = make_server("127.0.0.1", 0, without_events, threaded=True)
print(f"http://127.0.0.1:{server.port}", flush=True)
server.serve_forever()
