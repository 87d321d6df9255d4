"""Timing with the contestants taking turns, so that each sees the same machine."""

import statistics
import time


def milliseconds(work):
    started = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - started)


def race(contestants, inputs, rounds, pause=0.3):
    """Each contestant's median over the rounds of its mean time for an input."""
    times = {name: [] for name in contestants}
    for _ in range(rounds):
        for name, detect in contestants.items():
            time.sleep(pause)  # the last one's threads stop spinning
            detect(inputs[0])
            times[name].append(statistics.mean(milliseconds(lambda: detect(p)) for p in inputs))  # noqa: B023
    return {name: statistics.median(values) for name, values in times.items()}
