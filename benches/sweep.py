"""Times a sweep of 1,000 small runs against the cores times the speed of one run.

    python benches/sweep.py [BINARY] [--runs N] [--threads N] [--rounds N] [--backend NAME]

One run's speed comes from processes of `bench` or `render` on one thread, with the machine otherwise idle:
    steps   the time of the steps alone, as `bench` reports it, with no start, no statistics and no files
    clips   the time of a `render` held to one core, less that of starting the process
The sweep's time is all of it, from starting the process to the last gathered file. `Busy` compares it with the same
single runs made on every core at once, which shows how much of any gap is the machine's own: shared caches, hardware
threads and a lower clock. `Cores` is how many the sweep kept at work; if other programs took some, time it again.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
SCENARIO = str(HERE / "sweep.rd")
STEPS = 1000
SEEDS = 10
SAMPLES = 20


def timed(command: list[str]) -> tuple[float, str]:
    began = time.perf_counter()
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{run.stderr}")
    return time.perf_counter() - began, run.stdout


def single(binary: str, work: str, folder: Path, cpu: int, sample: int) -> float:
    """The seconds of one run, from an even sample of the sweep's."""
    pinned = ["taskset", "--cpu-list", str(cpu), binary]
    options = [SCENARIO, f"--set=reach={3 + 9 * sample / (SAMPLES - 1)}", "--backend=cpu", "--threads=1"]
    if work == "steps":
        _, printed = timed([*pinned, "bench", *options, "--warmup=0", f"--steps={STEPS}"])
        return float(json.loads(printed.splitlines()[-1])["ms_per_step"]) * STEPS / 1000
    return timed([*pinned, "render", *options, "-o", str(folder / f"{cpu}.gif")])[0] - timed([*pinned, "--version"])[0]


def mean_of(seconds: Callable[[int, int], float], cpus: list[int]) -> float:
    """The mean time of a run, while each of `cpus` does one after another."""
    with ThreadPoolExecutor(len(cpus)) as pool:
        return statistics.mean(pool.map(lambda cpu: statistics.mean(seconds(cpu, at) for at in range(SAMPLES)), cpus))


def measure(args: argparse.Namespace, work: str, cpus: list[int]) -> tuple[float, float, float, float]:
    """The seconds of a run alone, of a run beside others, of the sweep, and of its work on all cores."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = partial(single, args.binary, work, folder)
        alone, busy = mean_of(run, cpus[:1]), mean_of(run, cpus)
        command = [args.binary, "sweep", SCENARIO, f"--vary=reach=3..12:{args.runs // SEEDS}", f"--seeds=1..{SEEDS}"]
        command += [f"--backend={args.backend}", f"--threads={len(cpus)}", "-o", str(folder / "sweep")]
        before = os.times()
        seconds, _ = timed(command + ([f"--steps={STEPS}"] if work == "steps" else []))
        after = os.times()
        worked = after.children_user + after.children_system - before.children_user - before.children_system
        if (folder / "sweep" / "results.csv").read_text().count(",ok,") != args.runs:
            sys.exit("the table does not have a result for each run")
        return alone, busy, seconds, worked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", nargs="?", default=str(HERE.parent / "target" / "release" / "morphogen"))
    parser.add_argument("--runs", type=int, default=1000, help=f"a multiple of {SEEDS}")
    parser.add_argument("--threads", type=int, help="the cores to use (default: all)")
    parser.add_argument("--rounds", type=int, default=3, help="the round with the median share is shown")
    parser.add_argument("--backend", default="cpu", help="of the sweep; single runs are always on the CPU")
    args = parser.parse_args()
    if args.runs < 2 * SEEDS or args.runs % SEEDS:
        parser.error(f"--runs must be a multiple of {SEEDS}, from {2 * SEEDS} up")
    cpus = sorted(os.sched_getaffinity(0))[: args.threads]

    print(f"{args.runs} runs on {len(cpus)} cores")
    print(f"{'work':<8}{'one run ms':>12}{'ideal s':>10}{'sweep s':>10}{'share':>8}{'busy ms':>10}{'share':>8}{'cores':>8}")
    for work in ("steps", "clips"):
        rounds = sorted((measure(args, work, cpus) for _ in range(args.rounds)), key=lambda it: it[0] / it[2])
        alone, busy, seconds, worked = rounds[len(rounds) // 2]
        each = args.runs / len(cpus)
        share = alone * each / seconds
        print(f"{work:<8}{alone * 1000:>12.1f}{alone * each:>10.2f}{seconds:>10.2f}{share:>8.0%}", end="")
        print(f"{busy * 1000:>10.1f}{busy * each / seconds:>8.0%}{worked / seconds:>8.2f}", flush=True)


if __name__ == "__main__":
    main()
