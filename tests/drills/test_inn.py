import time

from ops.simulator.hidden import upload_of
from tests.inn import Inn, requires_inn
from tests.nzbget import download, make_par2, make_split_7z, requires


@requires_inn
@requires("7zz", "par2", "nzbget")
def test_nzbget_downloads_a_post_from_inn_byte_for_byte(newsreel, uploader, tmp_path):
    title, film = "The.Quiet.Lighthouse.2031.1080p", uploader.random.randbytes(900_000)
    volumes = make_split_7z(title, {"film.mkv": film}, 250_000)
    upload = upload_of(
        uploader, volumes | make_par2(title, volumes), time.time() - 3600, title=title, part_bytes=60_000
    )
    with Inn() as inn:
        inn.post(upload.articles)
        newsreel.configure(inn, provider={"port": inn.tls_port, "tls": True, "ca_file": str(inn.ca_file)})
        newsreel.run("sync")
        [release] = newsreel.run("search", "quiet", "lighthouse", "--json").json()
        (tmp_path / "post.nzb").write_text(newsreel.run("nzb", release["id"]).text)

        result = download(tmp_path / "post.nzb", inn, tmp_path)

    assert (result / "film.mkv").read_bytes() == film
