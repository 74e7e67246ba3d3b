"""Files made by real tools."""

import re

from protocol.bodies.inspection import inspect, inspect_tail
from protocol.bodies.posted_nzb import read_nzb
from protocol.bodies.values import Content, Encryption
from protocol.bodies.yenc import decode_body
from tests.protocol.bodies.builders import whole


def files(folder, pattern="*"):
    found = [(path, path.read_bytes()) for path in sorted(folder.rglob(pattern)) if path.is_file()]
    assert found
    return found


def test_no_sample_is_taken_for_damaged(samples):
    assert [path for path, data in files(samples / "bodies") if inspect(whole(data)).damaged] == []


def test_every_rar_volume_gives_names_unless_they_are_encrypted(samples):
    for path, data in files(samples / "bodies"):
        if data.startswith(b"Rar!"):
            found = inspect(whole(data))
            hidden = bool(re.search("encnam|hpsw|fully_encrypted", f"{path.parent.name}/{path.name}"))
            locked = bool(re.search("encdata|-psw|passworded", path.name))
            assert found.encryption == (Encryption.HEADERS if hidden else Encryption(locked)), path
            assert bool(found.entries) != hidden, path


def test_an_archive_lists_the_same_from_its_end(samples):
    for path, data in files(samples / "bodies", "*.7z") + files(samples / "bodies", "*.zip"):
        head, tail = inspect(whole(data)), inspect_tail([whole(data[32:])])
        assert (tail.entries, tail.encryption) == (head.entries, head.encryption), path


def test_a_split_7z_is_listed_from_its_last_volume(samples):
    for path, _ in files(samples / "bodies", "*.7z.001"):
        _, last = files(path.parent, f"{path.stem}.0??")[-1]
        assert inspect_tail([whole(last)]).entries, path


def test_every_par2_list_is_complete(samples):
    for path, data in files(samples / "bodies", "*.[pP][aA][rR]2"):
        assert inspect(whole(data)).par2.complete, path


def test_only_the_spoiled_articles_fail_to_decode(samples):
    failed = set()
    for path, data in files(samples / "bodies" / "yenc") + files(samples / "bodies" / "uu"):
        if re.search(rb"(?m)^=?y?begin ", data):
            is_as_sent = data.endswith(b"\r\n.\r\n")
            lines = data if is_as_sent else re.sub(rb"\r?\n", b"\r\n", data).replace(b"\n.", b"\n..")
            try:
                assert decode_body(lines).data
            except ValueError:
                failed.add(path.name)
    assert failed == {"test_bad_crc_end.yenc", "test_partial.yenc"}


def test_every_nzb_gives_all_its_segments(samples):
    for path, data in files(samples / "nzb"):
        nzb = read_nzb(data)
        assert nzb.complete and sum(len(file.segments) for file in nzb.files) == data.count(b"<segment "), path
        assert inspect(whole(data)).content is Content.NZB, path
