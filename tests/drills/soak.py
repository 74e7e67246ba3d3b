"""Seeded random mixes of the drills' faults, each compared with a calm run.

python -m tests.drills.soak --runs 200
"""

from gevent import monkey

monkey.patch_all()

# ruff: noqa: E402
import argparse
import secrets
import sys
import time
import traceback
from collections import Counter
from random import Random

from gevent.pool import Pool

from tests.drills import faults
from tests.drills.stage import WAVES, Stage, assembled

# A pause takes half a minute, and there are many kinds of actor.
MIX = [faults.daemon_paused, *(faults.OUTSIDE + faults.AT_COMMITS + faults.OTHERS + faults.IN_ACTORS * 3) * 2]


def soak_once(company, struck, seed):
    """Returns whether all went well."""
    random, began = Random(seed), time.monotonic()
    mix, daemons = random.choices(MIX, k=random.randint(2, WAVES)), random.choice([1, 1, 2])
    try:
        with Stage(company, random.random(), daemons, sources=random.random() < 0.2) as stage:
            for fault in mix:
                struck[fault.__name__] += fault(stage)
            stage.assert_ends_calmly()
        verdict, is_well = "ok", True
    except Exception:
        verdict, is_well = f"FAILED\n{traceback.format_exc()}", False
    names = " ".join(fault.__name__ for fault in mix)
    print(f"seed {seed}, {daemons} daemons, {names}, {time.monotonic() - began:.0f} s: {verdict}", flush=True)
    return is_well


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, help="that of the first run; the others count on from it")
    parser.add_argument("--at-once", type=int, default=6)
    options = parser.parse_args()
    first = secrets.randbelow(10**6) if options.seed is None else options.seed
    seeds, struck = range(first, first + options.runs), Counter()
    with assembled() as company:
        pool = Pool(options.at_once)
        try:
            runs = [pool.spawn(soak_once, company, struck, seed) for seed in seeds]
            results = [run.get() for run in runs]
        finally:  # After Ctrl-C too, the stages are taken down.
            pool.kill()
    failed = [seed for seed, is_well in zip(seeds, results, strict=True) if not is_well]
    print(f"{len(seeds) - len(failed)} of {len(seeds)} runs ended as the calm one did.")
    print(f"{struck.total()} faults struck in mid-work: {dict(struck.most_common())}")
    return "\n".join(f"To repeat a failure: make soak SEED={seed} RUNS=1" for seed in failed) or None


if __name__ == "__main__":
    sys.exit(main())
