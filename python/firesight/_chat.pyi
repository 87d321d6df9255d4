from collections.abc import Callable

from firesight._core import Progress
from firesight._scene import LanguageModel, SceneImage
from firesight.hub import StrPath

class Endpoint:
    url: str
    model: str
    api_key: str
    max_tokens: int
    temperature: float | None
    extra: str
    timeout_seconds: float
    retries: int

class ConnectOptions:
    concurrency: int
    max_side: int

def connect(endpoint: Endpoint, options: ConnectOptions, /) -> LanguageModel: ...
def list_images(
    folder: StrPath, scenario: str, progress: Callable[[Progress], object] | None, /
) -> list[SceneImage]: ...
