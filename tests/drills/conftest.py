import time
from contextlib import closing

import pytest

from ops.simulator.posts import Uploader
from ops.simulator.server import Provider
from tests.drills.stage import assembled
from tests.harness import Indexer, Sizes


def pytest_configure(config):
    config.addinivalue_line("markers", "lease: waits until a lease has run out")


@pytest.fixture(scope="session")
def company(kernels):
    with assembled() as company:
        yield company


@pytest.fixture(scope="session")
def articles():
    """About 12,000 articles of many kinds, interleaved, so that uploads are open wherever a drill strikes."""
    uploader, start, uploads = Uploader(seed=7), time.time() - 9000, []
    for at in range(0, 240, 20):
        uploads += [
            uploader.rar_set(start + at, volumes=4, parts=100, pace=4),
            uploader.random_set(start + at, volumes=3, parts=120, pace=4),
            uploader.pictures(start + at),
            uploader.noise(start + at, count=60),
            uploader.chatter(start + at),
        ]
    return sorted((article for upload in uploads for article in upload.articles), key=lambda article: article.posted)


@pytest.fixture(scope="session")
def calm(articles, new_database, tmp_path_factory, kernels):
    """The catalog and the tally of a run that nothing disturbs."""
    with Provider() as provider:
        provider.post(articles)
        indexer = Indexer(tmp_path_factory.mktemp("calm"), new_database(), provider)
        with closing(indexer.database):
            catalog = indexer.sync(sizes=Sizes(chunk=50_000, batch=500_000))
            assert len(catalog) == 36
            return catalog, indexer.progress().tally
