"""Runs in Superset's own environment, with superset_config.py.

`python -m wardcast_superset` creates or upgrades Superset's tables, and
`gunicorn 'wardcast_superset:application()'` loads the dashboards and serves them.
"""

import logging
import os
import secrets
from typing import Any
from zipfile import ZipFile

import flask_migrate
from flask import Flask, Response, g, redirect, request, session
from flask_login import user_logged_in
from superset import appbuilder, db, security_manager
from superset.app import create_app
from wardcast_downloads import tidy_downloads
from werkzeug.middleware.dispatcher import DispatcherMiddleware

ACCOUNT = "wardcast"
_EDITING = {("can_write", "Chart"), ("can_write", "Dashboard")}


def prepare() -> None:
    with create_app().app_context():
        flask_migrate.upgrade()
        appbuilder.add_permissions(update_perms=True)
        security_manager.sync_role_definitions()
        db.session.commit()


def application() -> Flask:
    app = create_app()
    with app.app_context():
        _import_dashboards()
        _admit_viewer()
        db.session.commit()
    app.before_request(lambda: redirect("/dashboard/list/") if request.path == "/" else None)
    # No event is kept. The sign-in page's last report would also undo the sign-in, by its cookie.
    app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {"/superset/log": Response(status=204)})
    tidy_downloads(app)
    user_logged_in.connect(_renew_session, app)
    for handler in logging.getLogger().handlers + app.logger.handlers:
        handler.setFormatter(_WithoutValues())
    return app


def _renew_session(app: Flask, **_: Any) -> None:
    """Signing in again must not revive an earlier cookie."""
    app.session_interface.regenerate(session)


def _import_dashboards() -> None:
    # Superset's models cannot be imported before there is an application.
    from superset.commands.importers.v1.assets import ImportAssetsCommand
    from superset.commands.importers.v1.utils import get_contents_from_bundle

    g.user = _account("loader", security_manager.find_role("Admin"), secrets.token_hex())
    with ZipFile(os.environ["WARDCAST_DASHBOARDS_FILE"]) as bundle:
        contents = get_contents_from_bundle(bundle)
    # The dashboard importer keeps charts and connections that exist. This one replaces them.
    contents["metadata.yaml"] = "{version: 1.0.0, type: assets}"
    # Superset passes the password through a URL without escaping this character.
    password = os.environ.get("WARDCAST_DASHBOARDS_PASSWORD", "").replace("%", "%25")
    passwords = {"databases/wardcast.yaml": password} if password else {}
    ImportAssetsCommand(contents, passwords=passwords).run()


def _admit_viewer() -> None:
    """An account that sees the dashboards' datasets, and can neither edit nor run SQL."""
    from superset.connectors.sqla.models import SqlaTable

    role = security_manager.add_role(ACCOUNT)
    role.permissions = [
        granted
        for granted in security_manager.find_role("Gamma").permissions
        if (granted.permission.name, granted.view_menu.name) not in _EDITING
    ] + [
        security_manager.find_permission_view_menu("datasource_access", dataset.perm)
        for dataset in db.session.query(SqlaTable).filter(SqlaTable.owners.contains(g.user))
    ]
    _account(ACCOUNT, role, os.environ["WARDCAST_SUPERSET_PASSWORD"])


def _account(name: str, role: Any, password: str) -> Any:
    if user := security_manager.find_user(name):
        security_manager.reset_password(user.id, password)
        return user
    return security_manager.add_user(name, name, "", f"{name}@localhost", role, password)


class _WithoutValues(logging.Formatter):
    """Superset's messages quote failed queries, and so the patient who was being looked up."""

    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[0].__name__ if record.exc_info and record.exc_info[0] else ""
        return f"{self.formatTime(record)} {record.levelname} {record.name}:{record.lineno} {error}"


if __name__ == "__main__":
    prepare()
