#!/usr/bin/env python3
"""Times `morphogen watch`: from a save to its first frame, a slider's move, and the step rate under viewers.

    benches/reload.py target/release/morphogen [--backend gpu] [--sliders scenarios/*.rd]
"""

from __future__ import annotations

import argparse
import contextlib
import http.client
import json
import random
import re
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

WORKLOADS = Path(__file__).parent / "workloads"
# The workload, its overrides, a rule, that rule with a number in it, and a param that has a slider.
CASES = [
    ("physarum", ["agents=100_000", "side=512"], "forward 1", "forward {}", "fading"),
    ("physarum", ["agents=100_000", "side=1024"], "forward 1", "forward {}", "fading"),
    ("life", ["each=16_667", "side=1600"], "tent(r /", "tent({} * r /", "scale"),
]
Json = dict[str, Any]


class Preview:
    """A viewer, as the page is one."""

    def __init__(self, address: str) -> None:
        self.host = address.split("/")[2]
        self.connection = http.client.HTTPConnection(self.host)
        self.headers = {"Origin": f"http://{self.host}"}
        self.headers["X-Token"] = re.findall(r'name="token" content="(\w+)"', self.ask("GET", "/").decode())[0]
        self.seen = [0, 0]
        self.frame: Json = {}
        self.state: Json = {}
        while not self.state:
            self.look()

    def ask(self, method: str, path: str, body: str | None = None) -> bytes:
        self.connection.request(method, path, body, self.headers)
        return self.connection.getresponse().read()

    def look(self) -> None:
        answer = self.ask("GET", f"/next?frame={self.seen[0]}&state={self.seen[1]}")
        news = json.loads(answer[: answer.index(b"\n")])
        self.seen, self.frame, self.state = news["seen"], news["frame"] or self.frame, news["state"] or self.state

    def act(self, **action: object) -> None:
        self.ask("POST", "/act", json.dumps(action))
        self.seen = [0, 0]
        self.look()

    def watch(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            self.look()


@contextlib.contextmanager
def watching(command: list[str]) -> Iterator[Preview]:
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout
            yield Preview(process.stdout.readline().decode())
        finally:
            process.kill()


def summary(seconds: list[float]) -> str:
    return f"median {1e3 * statistics.median(seconds):.0f} ms, worst {1e3 * max(seconds):.0f}"


def time_saves(preview: Preview, file: Path, rule: str, edited: str) -> str:
    """A random number keeps the driver from having seen the shader before."""
    text, times, compiled = file.read_text(), [], []
    for _ in range(20):
        preview.watch(0.2 + 0.04 * random.random())
        version, began = preview.frame["version"], time.perf_counter()
        file.write_text(text.replace(rule, edited.format(random.uniform(0.9, 1.1)), 1))
        while preview.frame["version"] == version:
            preview.look()
        times.append(time.perf_counter() - began)
        compiled.append(preview.frame["compiled"])
    assert preview.frame["run"] == 1, "it restarted"
    return f"save {summary(times)} ({statistics.median(compiled):.0f} shaders)"


def move(preview: Preview, param: Json, shares: list[float]) -> tuple[list[float], int]:
    """Moves a slider to each share of its range. Gives the times, and how many moves compiled a shader."""
    ((kind, now),) = param["value"].items()
    lo, hi = (end.get(kind, 0) for end in param["range"]) if param["range"] else (0.5 * now, 1.5 * now)
    times, compiling = [], 0
    for share in shares:
        value, run, began = lo + share * (hi - lo), preview.frame["run"], time.perf_counter()
        preview.act(do="set", name=param["name"], value={kind: round(value, 0 if param["whole"] else 4)})
        times.append(time.perf_counter() - began)
        compiling += preview.frame["compiled"] > 0 and preview.frame["run"] == run and not preview.state["faults"]
        if preview.frame["run"] != run:
            break
    preview.act(do="set", name=param["name"], value=None)
    return times, compiling


def rates(preview: Preview) -> str:
    """Steps a second at full speed."""

    def rate(seconds: float, is_watched: bool) -> float:
        preview.act(do="play", on=False)
        preview.act(do="restart")
        step, began = preview.frame["step"], time.perf_counter()
        preview.act(do="play", on=True)
        preview.watch(seconds) if is_watched else time.sleep(seconds)
        preview.act(do="play", on=False)
        took = time.perf_counter() - began
        preview.act(do="step")
        preview.look()
        return (preview.frame["step"] - step) / took

    preview.act(do="speed", times=None)
    alone = rate(2, False)
    name, port = preview.host.split(":")
    with socket.create_connection((name, int(port))) as slow:
        request = f"GET /next HTTP/1.1\r\nHost: {preview.host}\r\nX-Token: {preview.headers['X-Token']}\r\n\r\n"
        slow.sendall(8 * request.encode())
        stalled = rate(2, False)
    return f"steps/s {alone:.0f} alone, {stalled:.0f} with a stalled viewer, {rate(2, True):.0f} with an eager one"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--sliders", nargs="+", help="list the sliders of these scenarios that compile shaders")
    options = parser.parse_args()
    command = [options.binary, "watch", "--backend", options.backend]
    shares = [0.37, 0.0, 0.113, 0.25, 0.5, 0.61, 0.83, 1.0]
    for path in options.sliders or []:
        with watching([*command, path]) as preview:
            params = [it for it in preview.state["live"]["params"] if {"number", "angle"} & it["value"].keys()]
            moves = {param["name"]: move(preview, param, shares) for param in params}
            times = [took for times, _ in moves.values() for took in times] or [0]
            compiling = {name: count for name, (_, count) in moves.items() if count}
            print(f"{Path(path).stem}: {len(params)} sliders, {summary(times)}; compiling {compiling}", flush=True)
    for name, overrides, rule, edited, slider in [] if options.sliders else CASES:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "s.rd")
            text = (WORKLOADS / f"{name}.rd").read_text()
            file.write_text(text.replace("decay 0.1\n}", "decay fading\n}\nparam fading = 0.1"))
            with watching([*command, str(file), *(f"--set={it}" for it in overrides)]) as preview:
                saves = time_saves(preview, file, rule, edited)
                param = next(it for it in preview.state["live"]["params"] if it["name"] == slider)
                times, compiling = move(preview, param, shares)
                moves = f"slider {summary(times)} ({compiling} of {len(times)} compile)"
                print(f"{name} {' '.join(overrides)}: {saves}; {moves}; {rates(preview)}", flush=True)


if __name__ == "__main__":
    main()
