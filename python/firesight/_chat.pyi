# Written by cmake/stubs.py from bindings/. Do not edit.
from __future__ import annotations
import collections.abc
import firesight._core
import firesight._scene
import os
import typing

class Endpoint:
    api_key: str
    extra: str
    max_tokens: int
    model: str
    retries: int
    temperature: float | None
    timeout_seconds: float
    url: str
    def __init__(self) -> None: ...

class ConnectOptions:
    concurrency: int
    max_side: int
    def __init__(self) -> None: ...

def connect(endpoint: Endpoint, options: ConnectOptions) -> firesight._scene.LanguageModel: ...
def list_images(
    folder: str | os.PathLike[str],
    scenario: str,
    progress: collections.abc.Callable[[firesight._core.Progress], typing.Any] | None,
) -> list[firesight._scene.SceneImage]: ...
