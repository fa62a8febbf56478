"""Times Morphogen's GIF encoder beside ffmpeg's palette filters and gifski, on 120 frames of 800x800.

    python benches/encoding.py [CLIP...] [--rounds N] [--gifski PATH] [--memory]

Needs ffmpeg and `cargo build --release --bins --example encode`. gifski is left out if it is not found. All take
turns on the same frames, and each time is the median of its rounds. `--memory` instead compares the peak memory of a
short render and a long one in each format, with GNU time.
"""

import argparse
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
CLIPS = ("trail", "dots")
SIDE = 800
FFMPEG = ("ffmpeg", "-nostdin", "-hide_banner", "-y")

Command = list[str | Path]


def run(command: Command) -> str:
    """What the command wrote to standard error."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    return done.stderr


def seconds(command: Command) -> float:
    began = time.perf_counter()
    run(command)
    return time.perf_counter() - began


def raw_input(frames: Path) -> Command:
    return ["-f", "rawvideo", "-pix_fmt", "rgba", "-s", f"{SIDE}x{SIDE}", "-framerate", "25", "-i", frames]


def psnr(gif: Path, frames: Path) -> float:
    """Over all the frames, in RGB."""
    graph = "[0]fps=25,format=gbrp[a];[1]format=gbrp[b];[a][b]psnr"
    said = run([*FFMPEG, "-i", gif, *raw_input(frames), "-lavfi", graph, "-f", "null", "-"])
    return float(re.findall(r"average:(\S+)", said)[-1])


def compare(clip: str, target: Path, gifski: str | None, rounds: int, folder: Path) -> None:
    render: Command = [target / "morphogen", "render", HERE / "clips" / f"{clip}.rd", "--backend", "cpu", "-o"]
    frames, gif = folder / "frames.rgba", folder / "out.gif"
    run([*render, folder / "%04d.png"])
    run([*FFMPEG, "-i", folder / "%04d.png", "-f", "rawvideo", "-pix_fmt", "rgba", frames])

    def ffmpeg(options: str) -> Command:
        graph = f"split[a][b];[a]palettegen[p];[b][p]paletteuse{options}"
        return [*FFMPEG, *raw_input(frames), "-lavfi", graph, gif]

    encoders: dict[str, Command] = {
        "Morphogen, encoding": [target / "examples" / "encode", frames, str(SIDE), str(SIDE), gif],
        "Morphogen, whole render": [*render, gif],
        "ffmpeg": ffmpeg(""),
        "ffmpeg, no dither": ffmpeg("=dither=none"),
    }
    if gifski:
        encoders["gifski"] = [gifski, "-q", "--fps", "25", "-W", str(SIDE), "-o", gif, *sorted(folder.glob("*.png"))]

    times: dict[str, list[float]] = {name: [] for name in encoders}
    for turn in range(1, rounds + 1):
        for name, command in encoders.items():
            gif.unlink(missing_ok=True)
            times[name].append(seconds(command))
            if turn == rounds:
                took, size = statistics.median(times[name]), gif.stat().st_size / 1e6
                print(f"{clip:<7}{name:<25}{took:>8.2f} s{size:>8.2f} MB{psnr(gif, frames):>8.2f} dB", flush=True)


def peak_megabytes(command: Command) -> float:
    """Of the command or of the ffmpeg that it ran, whichever is greater."""
    # A child of Python's own would start from Python's size.
    return int(run(["time", "-f", "%M", *command]).splitlines()[-1]) * 1024 / 1e6


def compare_memory(target: Path, folder: Path) -> None:
    render: Command = [target / "morphogen", "render", HERE / "clips" / "small.rd", "--backend", "cpu"]
    for output in ("x.gif", "x.png", "%d.png", "x.apng", "x.mp4", "x.webm"):
        short, long = (peak_megabytes([*render, "-o", folder / output, "--frames", n]) for n in ("100", "10000"))
        print(f"{output:<8}{short:>7.1f} MB for 100 frames{long:>7.1f} MB for 10,000", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clips", nargs="*", metavar="CLIP", help=f"of {', '.join(CLIPS)} (default: both)")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--gifski", default="gifski")
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--target", type=Path, default=HERE.parent / "target" / "release", help="the build's folder")
    args = parser.parse_args()
    if unknown := set(args.clips) - set(CLIPS):
        parser.error(f"no such clip: {', '.join(sorted(unknown))}")

    with tempfile.TemporaryDirectory() as folder:
        if args.memory:
            return compare_memory(args.target, Path(folder))
        for clip in args.clips or CLIPS:
            compare(clip, args.target, shutil.which(args.gifski), args.rounds, Path(folder))


if __name__ == "__main__":
    main()
