"""Times Morphogen beside the Taichi peer on each workload, and prints the ratios.

    python benches/compare.py [WORKLOAD...] [--gpu] [--threads N] [--rounds N]

Needs `pip install taichi==1.7.4` and a release build. The two take turns, so that a busy
machine slows both, and each figure is the median of its rounds.
"""

import argparse
import json
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Workload:
    warmup: int
    steps: int
    gpu_size: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    file: str | None = None


WORKLOADS: dict[str, Workload] = {
    "physarum": Workload(100, 300, ("side=2048", "agents=10_000_000")),
    "gray-scott": Workload(100, 1000, ("side=4096",)),
    "rps": Workload(20, 200, ("side=7668", "each=3_000_000")),
    "life": Workload(100, 200, ("side=5060", "each=166_667")),
    "all-pairs": Workload(2, 10, settings=("reach=800", "scale=0.0001"), file="life"),
}


def ms_per_step(command: list[str]) -> float:
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{run.stderr}")
    return float(json.loads(run.stdout.splitlines()[-1])["ms_per_step"])


def commands(name: str, args: argparse.Namespace) -> tuple[list[str], list[str]]:
    """Our command and the peer's, for the same work."""
    workload = WORKLOADS[name]
    shared = ["--warmup", str(workload.warmup), "--steps", str(workload.steps)]
    shared += ["--threads", str(args.threads)] if args.threads else []
    ours = [args.binary, "bench", str(HERE / "workloads" / f"{workload.file or name}.rd"), *shared, "--simd", args.simd]
    ours += [f"--set={setting}" for setting in workload.settings]
    ours += ["--backend", "gpu" if args.gpu else "cpu"]
    peer = [sys.executable, str(HERE / "taichi_peer.py"), name, *shared, "--arch", "cuda" if args.gpu else "cpu"]
    if args.gpu:
        ours += [f"--set={setting}" for setting in workload.gpu_size]
        peer.append("--gpu-size")
    return ours, peer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"of {', '.join(WORKLOADS)} (default: all)")
    parser.add_argument("--gpu", action="store_true", help="compare with Taichi CUDA, at the large sizes")
    parser.add_argument("--threads", type=int, help="CPU threads for both (default: all)")
    parser.add_argument("--simd", default="auto", help="a cap on Morphogen's instruction set")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--binary", default=str(HERE.parent / "target" / "release" / "morphogen"))
    args = parser.parse_args()
    if unknown := set(args.workloads) - set(WORKLOADS):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")

    print(f"{'workload':<12}{'Morphogen ms':>14}{'Taichi ms':>12}{'ratio':>8}")
    for name in args.workloads or WORKLOADS:
        rounds = [[ms_per_step(command) for command in commands(name, args)] for _ in range(args.rounds)]
        ours, peer = (statistics.median(times) for times in zip(*rounds))
        print(f"{name:<12}{ours:>14.4f}{peer:>12.4f}{peer / ours:>7.2f}x", flush=True)


if __name__ == "__main__":
    main()
