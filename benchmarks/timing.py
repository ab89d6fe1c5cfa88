"""The wall time and peak memory of whole programs. Linux only."""

import contextlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

GLANCE = 0.1  # seconds between two looks at the memory
BRIEF = 3  # glances; a process that is seen less often may be a copy that has yet to start


class Timing(NamedTuple):
    seconds: float
    gigabytes: float
    fastest: float
    slowest: float

    def __str__(self):
        spread = f" ({self.fastest:.1f}–{self.slowest:.1f})" if self.slowest > self.fastest else ""
        return f"{self.seconds:.1f} s{spread}, {self.gigabytes:.2f} GB"


def _descendants(process):
    with contextlib.suppress(OSError):
        for child in Path(f"/proc/{process}/task/{process}/children").read_text().split():
            yield child
            yield from _descendants(child)


def _watch(process, peaks, done):
    while not done.wait(GLANCE):
        for child in _descendants(process):
            with contextlib.suppress(OSError, TypeError):
                status = Path(f"/proc/{child}/status").read_text()
                peaks[child].append(int(re.search(r"VmHWM:\s*(\d+)", status)[1]))


def once(command):
    """The memory is the sum of each process's peak. GNU time gives the largest one's exactly."""
    peaks, done = defaultdict(list), threading.Event()
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        running = subprocess.Popen(
            ["time", "-f", "%M", "-o", usage.name, *command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"DO_NOT_TRACK": "1", "SPARK_LOCAL_IP": "127.0.0.1"},
        )
        watcher = threading.Thread(target=_watch, args=(running.pid, peaks, done))
        watcher.start()
        _, errors = running.communicate()
        seconds = time.perf_counter() - start
        done.set()
        watcher.join()
        if running.returncode:
            sys.exit(f"{command} failed:\n{errors[-2000:]}")
        others = sorted(seen[-1] for seen in peaks.values() if len(seen) >= BRIEF)[:-1]
        gigabytes = (int(usage.read()) + sum(others)) * 1024 / 1e9
    return Timing(seconds=seconds, gigabytes=gigabytes, fastest=seconds, slowest=seconds)


def medians(*commands, runs):
    """The commands take turns, so that a slow spell on the machine hits all alike."""
    rounds = [[once(command) for command in commands] for _ in range(runs)]
    found = [
        Timing(
            seconds=statistics.median(run.seconds for run in own),
            gigabytes=statistics.median(run.gigabytes for run in own),
            fastest=min(run.seconds for run in own),
            slowest=max(run.seconds for run in own),
        )
        for own in zip(*rounds, strict=True)
    ]
    print(*found, sep=" | ", flush=True)
    return found
