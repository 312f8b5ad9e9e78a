"""Timing jobs in turn, several times over, so that other load on the computer falls on all alike."""

import os
import statistics
import subprocess
import time


def measure(commands):
    """Seconds, CPU seconds and peak MB. A launcher starts each, since a child's peak starts from its parent's."""
    start, cpu, peak = time.perf_counter(), 0, 0
    for command in commands:
        words = ["/usr/bin/time", "-f", "%U %S %M", *map(os.fspath, command)]
        user, system, kb = subprocess.run(words, capture_output=True, check=True).stderr.split()[-3:]
        cpu, peak = cpu + float(user) + float(system), max(peak, int(kb))
    return time.perf_counter() - start, cpu, peak / 1024


def compare(jobs, rounds=3):
    """``jobs`` has each title's commands. Prints the medians, after one round that fills the caches."""
    times = [[measure(commands) for commands in jobs.values()] for _ in range(rounds + 1)][1:]
    print("| Job | Seconds (range) | CPU seconds | Peak MB |\n|---|---|---|---|")
    for title, own in zip(jobs, zip(*times, strict=True), strict=True):
        seconds, cpu, peak = (statistics.median(each) for each in zip(*own, strict=True))
        spread = f"{min(own)[0]:.1f}–{max(own)[0]:.1f}"
        print(f"| {title} | {seconds:.1f} ({spread}) | {cpu:.1f} | {peak:.0f} |", flush=True)
