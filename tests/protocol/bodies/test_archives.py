import shutil
import subprocess
import zipfile

import pytest
import rarfile

from protocol.bodies.inspection import inspect, inspect_tail
from protocol.bodies.values import ENTRIES_MAX, Content, Encryption
from tests.protocol.bodies import builders as build
from tests.protocol.bodies.builders import articles, noise, pairs, whole

FILES = {"show/Harbour.Lights.mkv": noise(9000), "show/notes.nfo": b"hello", "show/empty": b""}
LISTED = [(name, len(data)) for name, data in FILES.items()]
RAR5_ENCRYPTED = b"\x24\1\0\0\x0f" + bytes(32)


def list_from_the_end(bodies):
    """Ask for one more article at a time, as a prober does."""
    for count in range(1, len(bodies) + 1):
        if not (found := inspect_tail(bodies[-count:])).needs_more:
            return found
    raise AssertionError("it asks for more than the whole archive")


@pytest.fixture
def pack(tmp_path):
    if not shutil.which("7zz"):
        pytest.skip("7-Zip (7zz) is not installed")
    (tmp_path / "show").mkdir()
    for name, data in FILES.items():
        (tmp_path / name).write_bytes(data)

    def volumes(archive, *options):
        subprocess.run(["7zz", "a", *options, archive, "show"], cwd=tmp_path, check=True, capture_output=True)
        return [path.read_bytes() for path in sorted(tmp_path.glob(f"{archive}*"))]

    return volumes


@pytest.mark.parametrize(
    ("data", "encryption"),
    [
        (build.rar4(build.rar4_file(b"dir", flags=0xE0), build.rar4_file(b"dir\\gull.mkv")), Encryption.NONE),
        (build.rar4(build.rar4_file(b"dir\\gull.mkv", flags=0x07), flags=0x11), Encryption.CONTENTS),
        (build.rar5(build.rar5_file(b"dir/gull.mkv", flags=0x18)), Encryption.NONE),
        (build.rar5(build.rar5_file(b"dir/gull.mkv", extra=RAR5_ENCRYPTED)), Encryption.CONTENTS),
    ],
    ids=["rar4", "rar4 middle volume", "rar5 middle volume", "rar5"],
)
def test_any_rar_volume_names_its_file(data, encryption):
    found = inspect(whole(data + noise(100)))
    assert (found.content, pairs(found), found.encryption) == (Content.RAR, [("dir/gull.mkv", 5000)], encryption)


@pytest.mark.parametrize(
    "data", [build.rar4(flags=0x80), b"Rar!\x1a\x07\x01\x00" + build.rar5_block(b"\4\0\0\0\x18" + bytes(16))]
)
def test_encrypted_rar_headers_are_no_damage(data):
    found = inspect(whole(data + noise(100)))
    assert (found.entries, found.encryption, found.damaged) == ((), Encryption.HEADERS, False)


def test_a_packed_rar_comment_runs_no_program(monkeypatch):
    calls = []
    monkeypatch.setattr(rarfile, "rar3_decompress", lambda *arguments: calls.append(arguments))
    old_comment = build.rar4_block(0x75, 0, b"\4\0\x14\x33\0\0text")
    main = build.rar4_block(0x73, 2, bytes(6) + old_comment)
    inspect(whole(b"Rar!\x1a\x07\x00" + main))
    found = inspect(whole(build.rar4(build.rar4_file(b"CMT", kind=0x7A, method=0x33), build.rar4_file(b"gull.mkv"))))
    assert (pairs(found), calls) == ([("gull.mkv", 5000)], [])


def test_a_rar_size_that_never_ends_is_damage():
    assert inspect(whole(build.rar5() + b"\x80" * 10_000_000)).damaged


def test_rar_names_that_unpack_to_megabytes_are_read_only_so_far():
    name = b"a" * 30_000 + b"\0\0" + b"\xff" * 300
    assert len(inspect(whole(build.rar4(build.rar4_file(name, flags=0x200) * 100))).entries) == 2


def test_an_impossible_size_is_unknown():
    assert pairs(inspect(whole(build.rar5(build.rar5_file(b"gull.mkv", size=2**70))))) == [("gull.mkv", 0)]


def test_a_long_listing_keeps_the_largest():
    found = inspect(whole(build.zip_of({f"{size}.jpg": bytes(size) for size in range(300)})))
    assert [entry.size for entry in found.entries] == list(range(299, 299 - ENTRIES_MAX, -1))


@pytest.mark.parametrize("zip64", [False, True])
def test_a_zip_is_listed_from_either_end(zip64, monkeypatch):
    if zip64:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100)
    data = build.zip_of({"show/": b""} | FILES)
    assert pairs(inspect(articles(data, 1000)[0])) == LISTED[:1]
    assert pairs(inspect(whole(data))) == LISTED
    found = list_from_the_end(articles(data, 1))
    assert (found.content, pairs(found)) == (Content.ZIP, LISTED)


def test_an_encrypted_zip_says_so_at_either_end(pack):
    (data,) = pack("a.zip", "-psecret")
    assert inspect(articles(data, 1000)[0]).encryption is Encryption.CONTENTS
    assert list_from_the_end(articles(data, 100)).encryption is Encryption.CONTENTS


@pytest.mark.parametrize(
    ("options", "listed", "encryption"),
    [
        ([], LISTED, Encryption.NONE),
        (["-mx0"], LISTED, Encryption.NONE),
        (["-mhc=off"], LISTED, Encryption.NONE),
        (["-psecret"], LISTED, Encryption.CONTENTS),
        (["-psecret", "-mhc=off"], LISTED, Encryption.CONTENTS),
        (["-psecret", "-mhe=on"], [], Encryption.HEADERS),
    ],
)
def test_a_split_7z_is_listed_wherever_it_was_cut(pack, options, listed, encryption):
    volumes = pack("a.7z", "-v1010b", *options)
    first = inspect(whole(volumes[0]))
    assert (first.content, first.entries, first.damaged, first.needs_more) == (Content.SEVENZIP, (), False, False)
    from_the_end = list_from_the_end([body for volume in volumes for body in articles(volume, 1)])
    for found in (from_the_end, inspect(whole(b"".join(volumes)))):
        assert (found.content, pairs(found), found.encryption) == (Content.SEVENZIP, listed, encryption)


def test_a_7z_that_stores_other_archives_lists_itself():
    stored = build.zip_of({"inner": b""}) + build.plain_header7("inner", 1) * 20
    assert pairs(inspect_tail([whole(stored + build.plain_header7("outer.zip", 9))])) == [("outer.zip", 9)]


def test_a_7z_dictionary_is_no_larger_than_its_listing():
    data = b"".join(build.packed_header7(build.plain_header7("gull.mkv", 9)))
    assert pairs(inspect_tail([whole(data)])) == [("gull.mkv", 9)]


@pytest.mark.parametrize(
    "parts",
    [
        build.packed_header7(build.plain_header7("gull.mkv", 9), size=2**40),
        build.packed_header7(build.plain_header7("gull.mkv", 9, count=2**40)),
        build.packed_header7(b"\1\4\7\x0b" + build.number7(10**6) + b"\0" + b"\1\0" * 10**6),
    ],
    ids=["size", "files", "folders"],
)
def test_a_7z_bomb_is_damage(parts):
    assert inspect(whole(build.sevenzip(*parts))).damaged
    assert inspect_tail([whole(b"".join(parts))]).damaged


def test_a_tail_of_something_else_asks_for_nothing():
    found = inspect_tail(articles(noise(5000), 1000)[-1:])
    assert (found.content, found.needs_more, found.damaged) == (Content.UNKNOWN, False, False)
