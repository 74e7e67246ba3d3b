import importlib
import sys

BENCHMARKS = {
    "shapes": "headers:shapes",
    "stream": "headers:stream",
    "groups": "headers:groups",
    "lanes": "headers:lanes",
    "claims": "probes:claims",
    "probes": "probes:probes",
}


def main() -> None:
    names = sys.argv[1:] or list(BENCHMARKS)
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"the benchmarks are {', '.join(BENCHMARKS)}")
    for name in names:
        module, _, function = BENCHMARKS[name].partition(":")
        benchmark = getattr(importlib.import_module(f"ops.bench.{module}"), function)
        print(f"\n{name}: {benchmark.__doc__}", flush=True)
        benchmark()


main()
