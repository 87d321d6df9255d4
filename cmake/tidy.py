"""Runs clang-tidy on the compiled files that a change can affect: tidy.py BUILD [--all].

The change is all that differs from origin/main, or from the commit that FIRESIGHT_BASE names.
"""

import argparse
import functools
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INCLUDE_FOLDERS = [ROOT / name for name in ("include", "src", "bindings", "tests/cpp")]


def git(*arguments: str) -> list[str]:
    done = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True, check=True)
    return done.stdout.splitlines()


def changed_files() -> set[Path] | None:
    """None where every file may be affected."""
    try:
        (base,) = git("merge-base", "HEAD", os.environ.get("FIRESIGHT_BASE", "origin/main"))
    except (OSError, subprocess.CalledProcessError):
        return None
    names = git("diff", "--name-only", base) + git("ls-files", "--others", "--exclude-standard")
    if any(re.search(r"CMakeLists|^cmake/|^\.clang-tidy", name) for name in names):
        return None
    return {ROOT / name for name in names}


@functools.cache
def reach(path: Path) -> set[Path]:
    """The file, and those of ours that it includes at any depth."""
    found = {path}
    for name in re.findall(r'^#include ["<](.+)[">]', path.read_text(), re.MULTILINE):
        for folder in (path.parent, *INCLUDE_FOLDERS):
            if (folder / name).is_file() and (other := (folder / name).resolve()) != path:
                found |= reach(other)
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--all", action="store_true")
    options = parser.parse_args()
    # clang cannot read GCC's precompiled header.
    text = (options.build / "compile_commands.json").read_text()
    commands = json.loads(re.sub(r" -Winvalid-pch -include \S+", "", text))
    commands = [each for each in commands if "cmake_pch" not in each["file"]]
    compiled = sorted({each["file"] for each in commands})
    (folder := options.build / "tidy").mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(commands))
    changed = None if options.all else changed_files()
    files = [name for name in compiled if changed is None or changed & reach(Path(name))]
    print(f"dev: clang-tidy on {len(files)} of {len(compiled)} compiled files", flush=True)

    def check(name: str) -> bool:
        config = f"--config-file={ROOT / '.clang-tidy'}"
        command = ["clang-tidy-19", "--quiet", config, "-p", str(folder), name]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            print(done.stdout, done.stderr, flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(check, files))) else 1


if __name__ == "__main__":
    sys.exit(main())
