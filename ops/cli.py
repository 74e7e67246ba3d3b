"""The command line. Each command's module is imported only when it runs: some take a second to load."""

import argparse
import importlib
import os
import sys
from pathlib import Path

from ops.errors import Problem

ROLES = ("web", "index", "probe", "spots", "feeds")


def main() -> int:
    arguments = vars(_parser().parse_args(sys.argv[1:] or ["--help"]))
    module, _, function = arguments.pop("handler").partition(":")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's threads would only spin.
    from gevent import monkey

    monkey.patch_all()  # Before anything imports psycopg or ssl.
    from ops import config, logs, terminal

    if not os.access(os.environ.get("HOME", ""), os.W_OK):  # A service's user has no home, and numba needs a cache.
        os.environ.setdefault("XDG_CACHE_HOME", str(config.find_home() / "cache"))
    logs.configure(verbose=function in ("run", "demo"))
    try:
        getattr(importlib.import_module(f"ops.commands.{module}"), function)(**arguments)
        sys.stdout.flush()
    except Problem as problem:
        terminal.say(f"newsreel: {problem}", sys.stderr)
        return 1
    except BrokenPipeError:  # The reader has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        terminal.say(f"newsreel: {error.filename or 'error'}: {error.strerror or error}", sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 0 if function in ("run", "demo") else 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="newsreel",
        description="A Usenet indexer. Its config.toml and database are in $NEWSREEL_HOME, or your data directory.",
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(handler: str, summary: str, *, json: bool = False) -> argparse.ArgumentParser:
        name = handler.partition(":")[2].strip("_").replace("_", "-")
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(handler=handler)
        if json:
            added.add_argument("--json", action="store_true", dest="as_json", help="print JSON, for scripts")
        return added

    def ranged(added: argparse.ArgumentParser) -> argparse.ArgumentParser:
        added.add_argument("--from", type=_count, dest="first", metavar="N", help="the first article number")
        added.add_argument("--to", type=_count, dest="last", metavar="N", help="the last article number")
        return added

    command("demo:demo", "run against a simulated provider, in a throw-away home")
    init = command("init:init", "ask for the provider and groups, test the login, and write the configuration")
    init.add_argument("--host", help="the provider's; with it, nothing is asked")
    init.add_argument("--port", type=_count, metavar="N")
    init.add_argument("--no-tls", action="store_false", dest="tls")
    init.add_argument("--username")
    init.add_argument("--password", help="other users can see this: prefer --password-file")
    init.add_argument("--password-file", type=Path, metavar="FILE", help="- is standard input")
    init.add_argument("--connections", type=_count, metavar="N", help="how many newsreel may use")
    init.add_argument("--groups", "--group", nargs="+", action="extend", metavar="GROUP", help="names or wildcards")
    init.add_argument("--history", metavar="AGE", help="how far back to read, such as 7d or all")
    init.add_argument("--force", action="store_true", help="replace config.toml, keeping a copy")
    command("doctor:doctor", "check the configuration, login, database, disk and the clients' tests", json=True)
    run = command("daemon:run", "run the daemon")
    run.add_argument("--roles", type=_roles, default=ROLES, help=f"some of {','.join(ROLES)} (default: all)")
    command("daemon:sync", "index until every group is caught up, then exit")
    command("status:status", "show progress, lane states, and why nothing appears", json=True)
    command("status:pause", "close the provider connections, so that a downloader can have them")
    command("status:resume", "open them again")
    command("status:reset_probes", "empty the probe queue and build it anew; cached answers stay")

    search = command("catalog:search", "search the catalog, newest first", json=True)
    search.add_argument("words", nargs="*", metavar="WORD", help="!WORD leaves out the releases that have it")
    search.add_argument("--category", "--cat", default="", help="ids or names, such as 2000,tv/hd")
    search.add_argument("--poster", default="", help="words of the name or address")
    search.add_argument("--group", default="")
    for bound in ("min", "max"):
        search.add_argument(f"--{bound}-size", metavar="SIZE", help="such as 700MB")
        search.add_argument(f"--{bound}-age", metavar="AGE", help="such as 12h or 7d")
    for number in ("season", "episode", "year"):
        search.add_argument(f"--{number}", type=_count, metavar="N")
    search.add_argument("--limit", type=_count, default=50, metavar="N", help="default: 50")
    search.add_argument("--garbage", action="store_true", help="show the samples that the rules dropped instead")
    command("catalog:show", "describe a release", json=True).add_argument("release", metavar="ID")
    command("nzbs:nzb", "print a release's NZB").add_argument("release", metavar="ID")
    export = command("nzbs:export", "write an NZB for each listed release")
    export.add_argument("folder", type=Path, metavar="DIR")
    for each in (search, export):
        each.add_argument("--all", action="store_true", dest="unlisted", help="also pending, unsettled and incomplete")
    imported = command("importing:import_", "add NZB files, or folders of them, to the catalog")
    imported.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    backup = command("backup:backup", "save the catalog to a file")
    backup.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="default: a dated file here; - is standard output"
    )
    restore = command("backup:restore", "load a backup")
    restore.add_argument("file", type=Path, metavar="FILE", help="- is standard input")
    restore.add_argument("--replace", action="store_true", help="even if the catalog holds releases")
    feeds = command("feeds:feeds", "show the feeds' health, or search their entries", json=True)
    feeds.add_argument("words", nargs="*", metavar="WORD")
    feeds.add_argument("--limit", type=_count, default=50, metavar="N", help="default: 50")

    command("provider:groups", "list the provider's groups", json=True).add_argument("pattern", nargs="?", default="*")
    capture = ranged(command("provider:capture", "save a group's overview to files"))
    capture.add_argument("group", metavar="GROUP")
    capture.add_argument("folder", type=Path, metavar="DIR")
    replay = ranged(command("replay:replay", "run captures through the window, and report on it", json=True))
    replay.add_argument("folder", type=Path, metavar="DIR")
    output = replay.add_mutually_exclusive_group()
    output.add_argument("--dump", nargs="?", const="-", metavar="FILE", help="write the releases as JSON lines")
    output.add_argument("--store", action="store_true", help="put the releases in the catalog")
    ranged(command("regroup:regroup", "index a group again under today's rules")).add_argument("group", metavar="GROUP")
    return parser


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 18):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _roles(text: str) -> list[str]:
    roles = text.replace(",", " ").split()
    if not roles or not set(roles) <= set(ROLES):
        raise argparse.ArgumentTypeError(f"the roles are {', '.join(ROLES)}")
    return roles
