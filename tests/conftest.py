import math
import os
from importlib.util import find_spec

import pytest

from brain.storage.opening import open_storage
from brain.text import linear, sensitivity
from tests.postgres_server import PostgresServer, find_programs


def pytest_configure():
    for name in ("MYNAH_DATABASE_URL", "MYNAH_SHARDS"):  # or the tests would reset a developer's own database
        os.environ.pop(name, None)


@pytest.fixture(scope="session")
def postgres():
    """The server. A test may stop it: the next one finds it running."""
    if not find_programs() or not find_spec("asyncpg"):
        missing = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        missing("PostgreSQL is not installed. On Debian: apt install postgresql, and pip install asyncpg")
    server = PostgresServer()
    yield server
    server.close()


@pytest.fixture
def postgres_url(postgres):
    """An empty database."""
    url = postgres.new_database()
    yield url
    postgres.start()
    postgres.drop_database(url)


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """Runs a test on both databases. None stands for SQLite."""
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else None


@pytest.fixture
async def storage(tmp_path, database_url):
    async with await open_storage(tmp_path, database_url) as opened:
        yield opened


@pytest.fixture
def nothing_seems_sensitive(monkeypatch):
    """For the tests of other guards, whose samples the model would withhold whether or not those guards work."""
    monkeypatch.setattr(linear.load(sensitivity.WEIGHTS), "bar", math.inf)
