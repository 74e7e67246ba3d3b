import time

import pytest

from protocol.release import MINUTE
from tests.harness import post


@pytest.mark.parametrize(("volume", "reviews"), [("part01.rar", 1), ("part03.rar", 0)])
def test_an_unfinished_upload_is_reviewed_only_once_it_has_a_file_to_probe(
    indexer, provider, uploader, volume, reviews
):
    stem = uploader.random_name()
    post(
        provider, [uploader.files([(f'[2/9] - "{stem}.{volume}" yEnc ({{part}}/{{parts}})', 5)], time.time() - MINUTE)]
    )
    indexer.sync()
    assert len(indexer.sql("SELECT * FROM reviews")) == reviews
