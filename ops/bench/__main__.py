import importlib
import subprocess
import sys

BENCHMARKS = {
    "indexing": "commands:indexing",
    "rate": "commands:rate",
    "starts": "commands:starts",
    "hidden": "commands:hidden",
    "shapes": "headers:shapes",
    "stream": "headers:stream",
    "groups": "headers:groups",
    "lanes": "headers:lanes",
    "claims": "probes:claims",
    "probes": "probes:probes",
    "searches": "search:searches",
    "nzb": "search:nzb",
    "busy": "search:busy_searches",
    "import": "importing:importing",
    "spots": "spots:spots",
    "feeds": "feeds:feeds",
    "backup": "backup:keeping",
}


def main() -> None:
    names = sys.argv[1:] or list(BENCHMARKS)
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"the benchmarks are {', '.join(BENCHMARKS)}")
    if len(names) > 1:  # A process for each, so that it has a peak memory of its own.
        sys.exit(max(subprocess.call([sys.executable, "-m", "ops.bench", name]) for name in names))
    module, _, function = BENCHMARKS[names[0]].partition(":")
    benchmark = getattr(importlib.import_module(f"ops.bench.{module}"), function)
    print(f"\n{names[0]}: {benchmark.__doc__}", flush=True)
    benchmark()


main()
