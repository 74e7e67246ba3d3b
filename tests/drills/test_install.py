"""What pip installs is enough to run, away from the checkout."""

import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.command import ROOT, Process
from tests.nzbget import requires

pytestmark = [requires("git"), pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True, timeout=120)


def install(requirement, folder):
    """The dependencies are borrowed. A folder named in a .pth file has its own ignored, the checkout's among them."""
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/python*/site-packages")
    pip("--python", folder / "bin/python", "install", "--no-deps", requirement)
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def files_in(packages):
    found = (path.relative_to(packages) for path in packages.rglob("*.*") if path.suffix in (".py", ".sql"))
    return sorted(map(str, found))


@pytest.mark.timeout(600)
def test_the_demo_runs_from_a_wheel_and_a_git_url_installs_the_same(tmp_path):
    subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path / "clone"], check=True)
    pip("wheel", "--no-deps", "--wheel-dir", tmp_path, tmp_path / "clone")
    shutil.rmtree(tmp_path / "clone")
    from_wheel = install(next(tmp_path.glob("*.whl")), tmp_path / "wheel")
    from_git = install(f"git+{ROOT.as_uri()}", tmp_path / "git")
    assert files_in(from_git) == files_in(from_wheel)

    demo = Process([tmp_path / "wheel/bin/newsreel", "demo"], cwd=tmp_path)
    try:
        demo.wait_until(lambda: any(" MB  " in line or " GB  " in line for line in demo.out))
    finally:
        status = demo.kill(signal.SIGINT)
    [home] = [word.partition("=")[2] for word in demo.text.split() if word.startswith("NEWSREEL_HOME=")]
    assert (status, Path(home).exists()) == (0, False)
