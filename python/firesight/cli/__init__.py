"""The `firesight` command."""

import argparse
import contextlib
import io
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

from firesight import _core
from firesight.base._outputs import allow_overwrite
from firesight.cli import (
    benchmark,
    data,
    detect,
    evaluate,
    export,
    flame,
    replay,
    scene,
    train,
    watch,
)

INTERRUPTED = 130


def program() -> int:
    """`main`, for a process that ends with it."""
    sys.stderr = _WithoutSecrets(sys.stderr)  # for a traceback, which comes after `main`
    status = main()
    if "firesight.nn._libtorch" in sys.modules:
        import ctypes

        # Once Python has shut down, skip LibTorch's static destructors: a fifth of a short run.
        libc = ctypes.CDLL(None)
        libc.on_exit(libc._exit, None)
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    """0 when all input was read, 1 when some was not, and 2 for a wrong call."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # file names need not be UTF-8
    # A service manager's stop keeps partial results and checkpoints, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for argument in arguments:
        _core.add_secrets_of(argument.partition("=")[2] if argument.startswith("--") else argument)
    with contextlib.redirect_stderr(_WithoutSecrets(sys.stderr)):
        return _run(arguments)


def _run(arguments: Sequence[str]) -> int:
    try:
        options = _parser(arguments).parse_args(arguments)
        with allow_overwrite("/") if options.overwrite else contextlib.nullcontext():
            status: int = options.run(options)
    except _core.Error as error:
        print(f"firesight: {error}", file=sys.stderr)
        return 2 if isinstance(error, _core.UsageError) else 1
    except MemoryError:
        print("firesight: there is not enough memory for this input.", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print("firesight: interrupted.", *interrupt.args, file=sys.stderr)
        return INTERRUPTED
    return status


class _WithoutSecrets:
    """A stream for text that anyone may write: argparse, a library's warning or a traceback."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(_core.remove_secrets(text))
        return len(text)

    def flush(self) -> None:
        self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _Parser(argparse.ArgumentParser):
    """argparse makes each command's parser of this class too, so all have these options."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.add_argument(
            "--overwrite",
            action="store_true",
            default=argparse.SUPPRESS,  # or a job's default would undo its command's flag
            help="let outputs replace files that firesight did not write, but never an input",
        )


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="firesight",
        description="Find wildfire smoke and flame in camera images. Without a command, it "
        "searches a sample that it renders itself.",
    )
    parser.set_defaults(overwrite=False)
    parser.add_argument("--version", action="version", version=f"firesight {_core.__version__}")
    parser.add_argument(
        "--cmake-dir",
        action="store_const",
        dest="run",
        const=_print_cmake_dir,
        default=detect.run_sample,
        help="print the folder to give CMake as firesight_DIR",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, command in {
        "detect": detect,
        "watch": watch,
        "replay": replay,
        "train": train,
        "eval": evaluate,
        "benchmark": benchmark,
        "export": export,
        "data": data,
        "flame": flame,
        "scene": scene,
    }.items():
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        subparser.set_defaults(run=command.run)
        if name in arguments[:1]:  # a command's defaults come from C++, which takes time to load
            command.add_arguments(subparser)
    return parser


def _print_cmake_dir(options: argparse.Namespace) -> int:
    print(Path(_core.__file__).parent / "lib" / "cmake" / "firesight")
    return 0
