"""What `import` costs, through the command."""

import time
from collections.abc import Sequence

from ops.bench import rig
from ops.simulator import contents
from ops.simulator.posts import Uploader
from protocol.release import DAY

SIZES = (500, 5000)


def importing(sizes: Sequence[int] = SIZES) -> None:
    """NZBs of 270 articles into an empty catalog, and the same again"""
    for size in sizes:
        with rig.scratch_site() as site:
            uploader, start = Uploader(1), time.time() - 30 * DAY
            (folder := site.home / "nzbs").mkdir()
            for number in range(size):
                upload = uploader.rar_set(start + 60 * number, volumes=5, parts=48 + number % 3)
                (folder / f"{number}.nzb").write_bytes(contents.nzb(upload.articles, title=upload.title))
            first, again = (rig.command(site, "import", folder) for _ in range(2))
            assert rig.value(site, "SELECT count(*) FROM releases") == size
            print(f"{size:6,} NZBs: {first}; again: {again}", flush=True)
