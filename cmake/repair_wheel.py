"""Copies the system's libraries into a wheel, with their licences. `./dev wheel` runs it."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from auditwheel import main as auditwheel
from auditwheel import policy
from auditwheel.libc import Libc

# A second OpenMP runtime would not share torch's threads or obey its settings.
OPENMP = "libgomp.so.1"
FROM_TORCH = ("libtorch*.so", "libc10*.so", OPENMP)
# manylinux expects these on every machine, but a server or a slim container has none of them.
NOT_EVERYWHERE = ("libX", "libICE", "libSM", "libGL", "libgobject", "libgthread", "libglib")
NOT_EVERYWHERE += ("libatomic", "libexpat", "libnsl")


def graft(wheel: Path, folder: Path) -> Path:
    """auditwheel has no option to copy what its policy allows, so it gets a narrower policy."""
    policies = json.loads(policy._POLICY_JSON_MAP[Libc.GLIBC].read_text())
    for each in policies:
        allowed = each["lib_whitelist"]
        each["lib_whitelist"] = [name for name in allowed if not name.startswith(NOT_EVERYWHERE)]
    policy._POLICY_JSON_MAP[Libc.GLIBC] = folder / "policy.json"
    policy._POLICY_JSON_MAP[Libc.GLIBC].write_text(json.dumps(policies))
    excluded = [f"--exclude={name}" for name in FROM_TORCH]
    sys.argv = ["auditwheel", "repair", "-z", "0", "-w", str(folder), *excluded, str(wheel)]
    if status := auditwheel.main():
        sys.exit(status)
    (repaired,) = folder.glob("*.whl")
    return repaired


def point_at_torchs_openmp(tree: Path) -> None:
    """FFmpeg's resampler uses it too, and may be loaded before torch."""
    for library in (tree / "firesight.libs").iterdir():
        if OPENMP in subprocess.check_output(["patchelf", "--print-needed", library], text=True):
            path = "$ORIGIN:$ORIGIN/../torch/lib"
            subprocess.run(["patchelf", "--force-rpath", "--set-rpath", path, library], check=True)


def add_licences(tree: Path) -> None:
    """Debian's copyright file for each copied package, and the texts that those refer to."""
    (info,) = tree.glob("*.dist-info")
    listed = json.loads((info / "sboms/auditwheel.cdx.json").read_text())["components"]
    folder = info / "licenses/bundled"
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    for package in {each["name"] for each in listed if each["purl"].startswith("pkg:deb/")}:
        shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / package)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("out", type=Path, help="the folder that gets the repaired wheel")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    wheel_tool = [sys.executable, "-m", "wheel"]
    with tempfile.TemporaryDirectory() as scratch:
        grafted = graft(options.wheel, Path(scratch))
        subprocess.run([*wheel_tool, "unpack", "-d", scratch, grafted], check=True)
        (tree,) = Path(scratch).glob("firesight-*/")
        point_at_torchs_openmp(tree)
        add_licences(tree)
        subprocess.run([*wheel_tool, "pack", "-d", options.out, tree], check=True)


if __name__ == "__main__":
    main()
