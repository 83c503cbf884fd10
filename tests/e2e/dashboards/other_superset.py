"""Stands for a hospital's Superset: it has the stock settings, and an administrator imports a file.

Run by Superset's Python, with the file and the database's password. Prints what it then holds.
"""

import json
import sys
from pathlib import Path

from superset import db, security_manager
from superset.app import create_app

bundle, password = sys.argv[1:]
app = create_app()
app.config["WTF_CSRF_ENABLED"] = False
with app.app_context():
    role = security_manager.find_role("Admin")
    security_manager.add_user("admin", "An", "Admin", "admin@localhost", role, "for a test")
    db.session.commit()

client = app.test_client()
client.post("/login/", data={"username": "admin", "password": "for a test"})
with Path(bundle).open("rb") as file:
    passwords = json.dumps({"databases/wardcast.yaml": password} if password else {})
    form = {"formData": (file, "dashboards.zip"), "passwords": passwords}
    answer = client.post("/api/v1/dashboard/import/", data=form)
assert answer.status_code == 200, answer.text

held = {}
for dashboard in client.get("/api/v1/dashboard/").json["result"]:
    charts = client.get(f"/api/v1/dashboard/{dashboard['id']}/charts").json["result"]
    held[dashboard["dashboard_title"]] = rows = {}
    for chart in charts:
        settings = chart["form_data"]
        # A line is asked for with no filter, which must leave it empty.
        columns = settings.get("all_columns") or [settings["x_axis"]]
        query = {
            "datasource": {"id": int(settings["datasource"].split("__")[0]), "type": "table"},
            "queries": [{"columns": columns, "metrics": settings.get("metrics")}],
        }
        answer = client.post("/api/v1/chart/data", json=query)
        assert answer.status_code == 200, answer.text
        rows[chart["slice_name"]] = answer.json["result"][0]["data"]
print(json.dumps(held))
