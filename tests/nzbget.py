"""The real tools at both ends of a post: 7-Zip and par2 to prepare it, NZBGet to fetch it."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

PATIENCE_SECONDS = 90


def requires(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


def download(nzb, inn, folder):
    """Fetch, rename by par2, verify and unpack inside `folder`, and return the folder that holds the result.

    `nzb` is a path, or a URL for NZBGet to fetch it from.

    NZBGet exits with 0 whatever became of the download, so compare the files. Its log shows when a test fails.
    """
    done = folder.resolve() / "done"
    done.mkdir(parents=True)
    options = {
        "MainDir": done.parent,
        "DestDir": done,
        "OutputMode": "log",
        "WriteLog": "none",
        "UpdateCheck": "none",
        "ControlIP": "127.0.0.1",
        "ParCheck": "force",
        "ParRename": "yes",
        "Unpack": "yes",
        "SevenZipCmd": "7zz",
        "Server1.Host": inn.host,
        "Server1.Port": inn.port,
        "Server1.Username": inn.username,
        "Server1.Password": inn.password,
        "Server1.Connections": 2,
    }
    config = done.with_name("nzbget.conf")
    config.write_text("".join(f"{key}={value}\n" for key, value in options.items()))
    _run("nzbget", "-c", config, nzb, cwd=folder)
    [result] = done.iterdir()
    return result


def make_split_7z(stem, files, volume_bytes):
    """Store {name: bytes} in an archive, and return its volumes (`stem.7z.001` and on) in the same form."""
    return _products(files, "7zz", "a", "-mx=0", f"-v{volume_bytes}b", f"{stem}.7z")


def make_par2(stem, files):
    """The index and one recovery volume for {name: bytes}, in the same form."""
    return _products(files, "par2", "create", "-q", "-b100", "-r10", "-n1", f"{stem}.par2")


def _products(files, *command):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, data in files.items():
            (folder / name).write_bytes(data)
        _run(*command, *files, cwd=folder)
        return {path.name: path.read_bytes() for path in sorted(folder.iterdir()) if path.name not in files}


def _run(*command, cwd):
    subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, check=True, timeout=PATIENCE_SECONDS)
