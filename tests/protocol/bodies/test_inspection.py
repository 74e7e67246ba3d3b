import random
import re
import shutil
import subprocess
from hashlib import md5

import msgspec
import pytest

from protocol.bodies import matroska, par2
from protocol.bodies.inspection import inspect, inspect_tail, inspect_whole
from protocol.bodies.nfo import TEXT_MAX_BYTES
from protocol.bodies.values import NAME_MAX_CHARS, Content, Inspection, Par2File
from protocol.bodies.yenc import Body
from tests.protocol.bodies import builders as build
from tests.protocol.bodies.builders import articles, noise, whole

NAME = b"gull\0\x07.mkv"
EXAMPLES = {
    "par2": build.par2([NAME, b"tern.mkv"]),
    "rar4": build.rar4(build.rar4_file(NAME)),
    "rar5": build.rar5(build.rar5_file(NAME)),
    "zip": build.zip_of({"gull-.mkv": b"data"}).replace(b"gull-", b"gull\0"),
    "plain 7z": build.sevenzip(b"data", build.plain_header7("gull\x07\ud800\0.mkv", 4)),
    "packed 7z": build.sevenzip(*build.packed_header7(build.plain_header7("gull.mkv", 4))),
    "matroska": build.matroska(NAME),
    "nzb": build.nzb(subject=NAME.decode()).encode(),
    "text": NAME + b" is a film about the sea.\r\n" * 9,
}


def assert_storable(found):
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(found), type=Inspection) == found
    assert not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f]", "".join(strings(msgspec.to_builtins(found))))


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from strings(item)


@pytest.mark.parametrize("kind", EXAMPLES)
def test_a_nul_in_a_name_is_dropped(kind):
    found = inspect(whole(EXAMPLES[kind], "a\0b\udc80.bin"))
    assert found.name == "ab.bin"
    assert any(text.startswith("gull") for text in strings(msgspec.to_builtins(found)))
    assert_storable(found)


@pytest.mark.parametrize("kind", EXAMPLES)
def test_a_cut_or_mutated_file_still_gives_an_outcome(kind):
    data, rng = EXAMPLES[kind], random.Random(kind)
    variants = [data[:cut] for cut in range(len(data))] + [data[cut:] for cut in range(len(data))]
    for _ in range(500):
        at = rng.randrange(len(data))
        variants.append(data[:at] + rng.choice([rng.randbytes(2), b"\xff" * 8, b"\0"]) + data[at + rng.randrange(3) :])
    for variant in variants:
        assert_storable(inspect(whole(variant)))
        assert_storable(inspect_tail([whole(variant)]))


@pytest.mark.parametrize(
    ("start", "content", "extension"),
    [
        (b"\0\0\0\x18ftypisom\0\0\0\0isomiso2", Content.VIDEO, "mp4"),
        (b"fLaC", Content.AUDIO, "flac"),
        (b"\xff\xd8\xff\xe0", Content.PICTURE, "jpg"),
        (b"%PDF-1.7", Content.DOCUMENT, "pdf"),
        (b"MZ\x90\0", Content.EXECUTABLE, "exe"),
        (b"MZ\xc3\x9a", Content.UNKNOWN, ""),
        (build.matroska(b"", b"webm"), Content.MATROSKA, "webm"),
        pytest.param(b"\x50\x2a\x4d\x18\0\0\0\0" * 2000, Content.UNKNOWN, "", id="endless zstd frames"),
        (b"", Content.UNKNOWN, ""),
    ],
)
def test_the_content_is_told_from_the_first_bytes(start, content, extension):
    found = inspect(whole(start + noise(500)))
    assert (found.content, found.extension) == (content, extension)


def test_the_head_is_hashed_only_when_all_of_it_is_here():
    data = noise(40_000)
    assert [inspect(body).head_md5 for body in articles(data, 20_000)] == [md5(data[:16384]).digest(), b""]
    assert inspect(articles(data, 10_000)[0]).head_md5 == b""
    assert inspect_whole(articles(data, 10_000)[:2]).head_md5 == md5(data[:16384]).digest()
    assert inspect(whole(data[:99])).head_md5 == md5(data[:99]).digest()


def test_a_middle_article_gives_only_name_and_size():
    assert inspect(Body("n" * 5000, 9000, 100, EXAMPLES["rar4"])) == Inspection("n" * NAME_MAX_CHARS, 9000)


def test_a_real_par2_describes_its_files_by_our_hash(tmp_path):
    if not shutil.which("par2"):
        pytest.skip("par2 is not installed")
    files = {"gull.mkv": noise(50_000), "gull.nfo": b"hello"}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    subprocess.run(["par2", "create", "-b20", "-r20", "set", *files], cwd=tmp_path, check=True, capture_output=True)
    expected = tuple(Par2File(name, len(data), inspect(whole(data)).head_md5) for name, data in files.items())
    sets = {inspect(whole(path.read_bytes())).par2 for path in tmp_path.glob("*.par2")}
    assert [(found.complete, found.files) for found in sets] == [(True, expected)]


def test_a_cut_par2_list_asks_for_more():
    data = build.par2([b"a.mkv", b"b.mkv"], between=build.par2_packet(b"RecvSlic", noise(100)))
    complete = inspect(whole(data))
    assert (complete.par2.complete, complete.needs_more) == (True, False)
    for cut in range(8, len(data)):
        found = inspect(articles(data, cut)[0])
        assert (found.needs_more, found.damaged) == (True, False)
        assert found.par2 is None or (not found.par2.complete and set(found.par2.files) <= set(complete.par2.files))


def test_a_damaged_par2_packet_is_never_believed():
    data = build.par2([b"a.mkv", b"b.mkv"])
    sound = par2.read_set(data)
    for at in range(len(data)):
        found = par2.read_set(data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :])
        assert found.files and set(found.files) <= set(sound.files) and not found.complete


def test_a_par2_set_is_not_completed_by_a_strangers_packets():
    data = build.par2([b"a.mkv", b"b.mkv"]).replace(b"a.mkv", b"x.mkv")
    found = par2.read_set(data + build.par2_packet(b"FileDesc", bytes(56) + b"c.mkv") * 1000)
    assert (found.complete, [file.name for file in found.files]) == (False, ["b.mkv"])


def test_a_matroska_title_is_whole_or_absent():
    data = build.matroska("Möwe (2031)".encode())
    assert inspect(whole(data + noise(100))).title == "Möwe (2031)"
    assert {matroska.read_title(data[:cut]) for cut in range(len(data))} == {""}


@pytest.mark.parametrize("encoding", ["cp437", "utf-8", "utf-8-sig"])
def test_an_nfo_is_known_by_its_content(encoding):
    text = "╔═╗\n\tMöwe\nhttps://www.imdb.com/de/title/tt0000042/\n"
    found = inspect(whole(text.replace("\n", "\r\n").encode(encoding) + b"\x1aSAUCE00" + bytes(121)))
    assert (found.content, found.text, found.imdb) == (Content.TEXT, text, "tt0000042")


def test_a_long_text_is_cut_between_characters():
    assert inspect(whole("═".encode() * TEXT_MAX_BYTES)).text == "═" * (TEXT_MAX_BYTES // 3)
