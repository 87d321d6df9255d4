"""The options that name a model behind an endpoint."""

import argparse
import json
import os

from firesight import _core, scene
from firesight.cli.hardware import whole
from firesight.cli.scene.terminal import USUAL, settings_of
from firesight.scene._endpoint import KEY_VARIABLE

_REQUEST_SETTINGS = (
    "concurrency",
    "max_tokens",
    "temperature",
    "max_side",
    "timeout_seconds",
    "retries",
    "extra",
)


def declare_model(parser: argparse.ArgumentParser, nargs: str | None = None) -> None:
    from firesight import _chat

    endpoint, connection = _chat.Endpoint(), _chat.ConnectOptions()
    each = "; one for all, or one each" if nargs else ""
    add = parser.add_argument_group("model").add_argument
    add(
        "--endpoint",
        required=True,
        nargs=nargs,
        metavar="URL",
        help=f"such as http://localhost:8080/v1{each}",
    )
    add("--model", required=True, nargs=nargs, metavar="NAME", help="as the server knows it")
    add(
        "--key-env",
        nargs=nargs,
        metavar="VARIABLE",
        help=f"holds the API key (default: {KEY_VARIABLE}){each}",
    )
    add(
        "--concurrency",
        type=whole,
        default=connection.concurrency,
        metavar="N",
        help=f"requests in flight ({USUAL})",
    )
    add(
        "--max-tokens",
        type=whole,
        default=endpoint.max_tokens,
        metavar="N",
        help="default: what suits the job",
    )
    add("--temperature", type=float, metavar="T", help="default: the server's")
    add(
        "--max-side",
        type=whole,
        default=connection.max_side,
        metavar="PIXELS",
        help="shrink larger pictures",
    )
    add(
        "--timeout",
        dest="timeout_seconds",
        type=float,
        default=endpoint.timeout_seconds,
        metavar="SECONDS",
        help=USUAL,
    )
    add("--retries", type=whole, default=endpoint.retries, metavar="N", help=USUAL)
    add("--extra", type=_json_object, metavar="JSON", help="more fields for each request")


def connect(
    url: str, name: str, variable: str | None, options: argparse.Namespace
) -> scene.LanguageModel:
    """An empty `variable` sends no key."""
    if variable and variable not in os.environ:
        # It is not repeated, as it may be the key itself.
        raise _core.UsageError("--key-env must name an environment variable that is set")
    key = None if variable is None else os.environ.get(variable, "")
    return scene.connect(url, name, api_key=key, **settings_of(options, *_REQUEST_SETTINGS))  # type: ignore[arg-type]


def _json_object(text: str) -> dict[str, object]:
    try:
        value = json.loads(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"it is not JSON: {error}") from None
    if not isinstance(value, dict):
        raise argparse.ArgumentTypeError("it must be a JSON object")
    return value
