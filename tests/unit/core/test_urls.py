import pytest

from orchestration.core.errors import ConfigurationError
from orchestration.core.urls import refuse_password


@pytest.mark.parametrize(
    "url",
    [
        *(f"postgresql://me:{each}@127.0.0.1/db" for each in ("pw", "p/w", "p?w", "12/w", "p/?#w")),
        "postgresql://me@corp:pw@127.0.0.1/db",
        "postgresql://me@127.0.0.1/db?sslmode=require&sslpassword=pw",
        "postgresql://me@127.0.0.1/db?pass%77ord=pw",
        "mssql+pyodbc:///?odbc_connect=UID%3Dme%3BPWD+%3Dpw",
    ],
)
def test_a_password_is_refused_without_being_shown(url):
    with pytest.raises(ConfigurationError) as refusal:
        refuse_password(url, "The URL", "SECRET")
    assert str(refusal.value) == "The URL holds a password. Take it out, and set SECRET instead."


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me@127.0.0.1:5432/db?passfile=/etc/pgpass",
        "postgresql://127.0.0.1:5432/db?user=me@corp",
        "postgresql://[::1]:5432/db?user=me@corp",
        "trino+https://me%40corp@127.0.0.1:443/iceberg",
        "sqlite:///C:/me@work/extract.db",
    ],
)
def test_a_url_without_one_passes(url):
    refuse_password(url, "The URL", "SECRET")
