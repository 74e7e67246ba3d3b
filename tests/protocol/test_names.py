import subprocess
import sys

import pytest

from protocol.names import Kind, fold, is_episode, is_release_name, split_name


@pytest.mark.parametrize(
    ("name", "kind", "volume"),
    [
        ("x.part03.rar", Kind.ARCHIVE, 3),
        ("x_part3.RAR", Kind.ARCHIVE, 3),
        ("x.iso.part01.rar", Kind.ARCHIVE, 1),
        ("x.rar", Kind.ARCHIVE, 0),
        ("x.r00", Kind.ARCHIVE, 2),
        ("x.s00", Kind.ARCHIVE, 102),
        ("x.z01", Kind.ARCHIVE, 1),
        ("x.7z.003", Kind.ARCHIVE, 3),
        ("x.mkv.001", Kind.ARCHIVE, 1),
        ("x.mkv.264", Kind.ARCHIVE, 264),
        ("x.10", Kind.ARCHIVE, 10),
        ("x.tar.gz", Kind.ARCHIVE, 0),
        ("x.mkv.par2", Kind.PAR2, 0),
        ("x.mkv.001.par2", Kind.PAR2, 0),
        ("x.part01.par2", Kind.PAR2, 0),
        ("x.rar.vol0+1.PAR2", Kind.PAR2, 0),
        ("x.vol-01.par2", Kind.PAR2, 0),
        ("x.iso.nzb", Kind.SIDECAR, 0),
        ("x.nfo", Kind.SIDECAR, 0),
        ("folder/inner\\x.mkv", Kind.VIDEO, 0),
        ("x-sample.mkv", Kind.VIDEO, 0),
        ("sample-x.mkv", Kind.VIDEO, 0),
        ("x.flac", Kind.AUDIO, 0),
        ("x.JPG", Kind.PICTURE, 0),
        ("x.epub", Kind.BOOK, 0),
        ("x.en.srt", Kind.SUBTITLE, 0),
        ("x.mkv.exe", Kind.EXECUTABLE, 0),
    ],
)
def test_the_files_of_a_set_share_a_stem(name, kind, volume):
    assert split_name(name) == ("x", kind, volume)


@pytest.mark.parametrize("stem", ["Show.S01E01.1080p.H.264-GRP", "Show.H.264", "Show.x264", "Tide.1998", "Tool v1.45"])
def test_a_title_that_ends_like_an_extension_stays_whole(stem):
    assert split_name(stem) == (stem, Kind.OTHER, 0)
    assert {split_name(stem + ending).stem for ending in (".mkv", ".part1.rar", ".r00", ".001", ".par2")} == {stem}


@pytest.mark.parametrize("name", ["beach.012.jpg", "Saga.Part2.mkv", "Saga Part 2.rar"])
def test_a_number_that_tells_works_apart_stays(name):
    assert split_name(name).stem == name[:-4]


def test_fold_ignores_case_and_separators_in_any_script():
    assert fold("Größe_der.Welt - (1998)") == fold("GRÖSSE DER WELT 1998")
    assert fold("Тихий.Берег") == fold("тихий берег")
    assert fold("cafe\u0301") == fold("café")


@pytest.mark.parametrize("pair", [("S01E01", "S01E02"), ("1.11", "11.1"), ("高山", "低山"), ("काम", "कीम"), ("!", "?")])
def test_fold_keeps_different_titles_apart(pair):
    assert fold(pair[0]) != fold(pair[1])


@pytest.mark.parametrize("text", ["Tide.S01E02", "tide_1x02", "[Grp] Tide - 05 [720p]", "Late.Tide.2012.04.13.HDTV"])
def test_episodes(text):
    assert is_episode(text)
    assert is_release_name(text)


@pytest.mark.parametrize(
    "text", ["IMG_0102", "holiday-012", "wall 1920x1080", "Photo 2012-04-13 10.22.31", "Tide 2012"]
)
def test_numbered_pictures_are_no_episodes(text):
    assert not is_episode(text)
    assert not is_release_name(text)


@pytest.mark.parametrize("text", ["Low.Tide.1998.German-GRP", "Low Tide (1998) 1080p", "low_tide_dvdrip"])
def test_films_are_release_names(text):
    assert is_release_name(text)
    assert not is_episode(text)


def test_names_load_no_compiler():
    check = "import sys, protocol.names; assert not {'numba', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
