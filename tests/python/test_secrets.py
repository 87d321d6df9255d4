"""Passwords on the command line, and the flag that every command shares."""

import subprocess
import sys
from pathlib import Path

import pytest

import firesight as fs


@pytest.mark.parametrize(
    "address",
    [
        "admin:{}@127.0.0.1:9/x.jpg",
        " http://admin:{}@127.0.0.1:9/x.jpg",
        "http:/admin:{}@127.0.0.1:9/x.jpg",
        "rtsp//admin:{}@127.0.0.1:9/live",
        "127.0.0.1:9/shot?user=admin&pwd={}",
    ],
)
def test_a_mistyped_address_keeps_its_password(cli, detect, address, request):
    # The process remembers secrets, so each case has its own.
    password = f"Alder {request.node.callspec.indices['address']}#x"
    address = address.format(password)
    with pytest.raises(fs.Error) as caught:
        fs.read_image(address)
    result = detect(address, "--csv", "rows.csv")
    assert "127.0.0.1" in result.rows[0]["error"]
    shown = [str(caught.value), result.text, result.out, result.err, Path("rows.csv").read_text()]
    for wrong in ([address], ["detect", "a.jpg", f"--camera={address}"], ["eval", address]):
        shown.append(cli(*wrong).err)
    assert "Alder" not in str(shown)


def test_a_traceback_keeps_the_password():
    code = """
import sys, firesight.cli as cli
def run(options):
    raise RuntimeError("a library failed on " + sys.argv[2].split(":")[2].split("@")[0])
cli.detect.run = run
cli.program()
"""
    command = [sys.executable, "-c", code, "detect", "http://admin:Maple-73@127.0.0.1:9/"]
    shown = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    assert shown.endswith("RuntimeError: a library failed on ***\n")


def test_overwrite_lets_a_command_replace_a_file_of_the_users(cli, photo):
    (notes := Path("notes.csv")).write_text("my own notes\n")
    assert cli("detect", photo, "--csv", notes).status != 0
    assert notes.read_text() == "my own notes\n"
    assert cli("detect", photo, "--csv", notes, "--overwrite").status == 0
    assert "smoke.jpg" in notes.read_text()
