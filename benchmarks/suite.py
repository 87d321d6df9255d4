"""Times every feature through C++, Python and the command line, beside its fastest peer.

Run it as `./dev bench`, or `./dev bench suite FEATURE...`, on an idle machine. The inputs are drawn
from a new seed each time. Contestants take turns, so that each sees the same machine.
"""

import argparse
import contextlib
import io
import math
import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import rivals
from features import FEATURES, OUT, servers
from inputs import Inputs

TIME_FEATURE = Path(__file__).parents[1] / "build" / "benchmarks" / "time_feature"
TURN_MS = 250  # a contestant repeats its job for this long in each round
LONG_MS = 3000
HEADER = ["", "Input", "C++", "Python", "Fastest peer", "Ratio", "Command", "Ratio", "x10"]

# Each of these three gives a contestant: a function from a new folder to (answer, milliseconds).


def in_python(work):
    def run(out):
        with contextlib.redirect_stdout(io.StringIO()):
            started = time.perf_counter()
            return work(out), 1e3 * (time.perf_counter() - started)

    return run


def in_cpp(process):
    def run(out):
        print(out, file=process.stdin, flush=True)
        line = process.stdout.readline() or sys.exit("time_feature failed")
        return tuple(map(float, line.split()))

    return run


def as_process(arguments):
    def work(out):
        command = [sys.executable, *(str(each).replace(OUT, str(out)) for each in arguments)]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode and "PROBLEM" not in done.stdout:  # which `data check` may find
            sys.exit(f"{command} failed:\n{done.stderr}")

    return in_python(work)


def once(contestant):
    with tempfile.TemporaryDirectory() as out:
        return contestant(Path(out))


def race(contestants, rounds):
    """Each one's answer, and its median milliseconds. A first run counts only where it is long."""
    first = {name: once(contestant) for name, contestant in contestants.items()}
    times = {name: [ms] * (ms > LONG_MS) for name, (_, ms) in first.items()}
    quick = {name: each for name, each in contestants.items() if not times[name]}
    for _ in range(rounds):
        for name, contestant in quick.items():
            time.sleep(0.1)  # the last one's threads stop spinning
            deadline = time.perf_counter() + TURN_MS / 1e3
            turn = [once(contestant)[1]]
            while time.perf_counter() < deadline:
                turn.append(once(contestant)[1])
            times[name].append(statistics.median(turn))
    answers = {name: answer for name, (answer, _) in first.items()}
    return answers, {name: statistics.median(values) for name, values in times.items()}


def figure(ms):
    return f"{ms:,.0f}" if ms >= 100 else f"{ms:.3g}"


def measure(contest, rounds):
    """A row's cells, and Python's time."""
    peers = {name: list(map(str, arguments)) for name, arguments in contest.rivals().items()}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([TIME_FEATURE, *map(str, contest.cpp)], **pipes) as cpp:
        contestants = {"C++": in_cpp(cpp), "Python": in_python(contest.python)}
        for name, (job, *arguments) in peers.items():
            contestants[name] = in_python(getattr(rivals, job)(*arguments))
        answers, times = race(contestants, rounds)
    if not math.isclose(answers["C++"], answers["Python"], rel_tol=1e-5):
        sys.exit(f"C++ and Python disagree: {answers}")
    print("   ", {name: figure(ms) for name, ms in times.items()}, answers, file=sys.stderr)
    best = min(peers, key=times.get)
    equal = math.isclose(answers[best], answers["Python"], rel_tol=contest.tolerance)
    cells = [figure(times["C++"]), figure(times["Python"])]
    cells += [f"{best}{'' if equal else ' (other answer)'}: {figure(times[best])}"]
    cells += [f"{times[best] / times['Python']:.2f}"]
    return cells + commands(contest, peers, rounds), times["Python"]


def commands(contest, peers, rounds):
    if contest.command is None:
        return ["", ""]
    scripts = {name: as_process([rivals.__file__, OUT, *each]) for name, each in peers.items()}
    _, times = race({"": as_process(["-m", "firesight", *contest.command])} | scripts, rounds)
    print("   ", {name: figure(ms) for name, ms in times.items()}, file=sys.stderr)
    own = times.pop("")
    return [figure(own), f"{min(times.values()) / own:.2f}"]


def row(cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.environ["no_proxy"] = "127.0.0.1"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    print(f"Seed {options.seed}. Milliseconds; a ratio above 1 is firesight's lead.\n")
    row(HEADER)
    row(["---"] * len(HEADER))
    with tempfile.TemporaryDirectory() as root, servers:
        inputs = Inputs(Path(root), options.seed)
        for name in options.features or FEATURES:
            title, unit, (small, large, tenfold), make = FEATURES[name]
            for size in (small, large):
                with contextlib.redirect_stdout(sys.stderr):
                    cells, usual = measure(make(inputs, size), options.rounds)
                    growth = ""
                    if size is large:
                        _, times = race({"": in_python(make(inputs, tenfold).python)}, 1)
                        growth = f"{times[''] / usual:.1f}"
                label = f"{size:,} {unit}" if unit else f"{size[0]} x {size[1]}"
                row([title * (size is small), label, *cells, growth])


if __name__ == "__main__":
    main()
