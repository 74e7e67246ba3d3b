from gevent import monkey

monkey.patch_all()

import os
from pathlib import Path

# Kernels check no bounds in production. The checked builds get a cache of their own.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).parent.parent / ".numba_cache")

import gevent
import pytest


@pytest.fixture(autouse=True)
def no_unseen_crash(monkeypatch):
    """An exception that ends a background greenlet would otherwise leave the test green."""
    crashes = []
    monkeypatch.setattr(gevent.get_hub(), "print_exception", lambda _context, _type, error, _tb: crashes.append(error))
    yield
    assert not crashes


@pytest.fixture(scope="session")
def samples():
    """The folder of public sample files (NZBs, subjects, archives), which is not part of the repository."""
    folder = Path(os.environ.get("NEWSREEL_TEST_SAMPLES", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no public sample files: set NEWSREEL_TEST_SAMPLES")
    return folder
