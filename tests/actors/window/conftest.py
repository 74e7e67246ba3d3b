import pytest

from ops.simulator.posts import Uploader


@pytest.fixture
def uploader():
    return Uploader(1)


@pytest.fixture
def post(uploader):
    """Posts files of one poster. `#` stands for the part counter."""

    def post(subjects, start, parts=3, **posting):
        files = [(subject.replace("#", "({part}/{parts})"), parts) for subject in subjects]
        return uploader.files(files, start, **{"poster": "Ilse <ilse@example.com>"} | posting).articles

    return post
