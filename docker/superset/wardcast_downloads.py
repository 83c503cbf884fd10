"""Runs in Superset's own environment, and tidies the tables that people download."""

import codecs
import json
import re

from flask import Flask, Response, request
from superset import db
from werkzeug.datastructures import ImmutableMultiDict

_LINK, _PLAIN = "Patient", "Patient number"


def tidy_downloads(app: Flask) -> None:
    app.before_request(_leave_out_links)
    app.after_request(_finish_file)


def _download() -> dict | None:
    """Return the request's query, if it is for a file. Only those come as a form."""
    if request.path != "/api/v1/chart/data" or "form_data" not in request.form:
        return None
    return json.loads(request.form["form_data"])


def _leave_out_links() -> None:
    """A patient's link would be HTML in a spreadsheet, and the plain number is beside it."""
    if download := _download():
        for query in download["queries"]:
            if _PLAIN in query.get("columns", ()):
                query["columns"] = [each for each in query["columns"] if each != _LINK]
        request.form = ImmutableMultiDict({**request.form, "form_data": json.dumps(download)})


def _finish_file(response: Response) -> Response:
    """Superset names a file by the time alone, and Excel misreads its CSV without a mark."""
    from superset.models.slice import Slice

    disposition = response.headers.get("Content-Disposition")
    if disposition and (download := _download()):
        chart = db.session.get(Slice, download["form_data"].get("slice_id", 0))
        title = re.split(r"[.,:]", chart.slice_name)[0] if chart else ""
        name = re.sub(r"[^a-z0-9]+", "-", f"wardcast {title} ".lower())
        response.headers["Content-Disposition"] = disposition.replace(
            "filename=", f"filename={name}"
        )
        if download["result_format"] == "csv":
            response.set_data(codecs.BOM_UTF8 + response.get_data().removeprefix(codecs.BOM_UTF8))
    return response
