"""Names a model behind an OpenAI-compatible endpoint."""

import json
import os
from collections.abc import Mapping

from firesight._scene import LanguageModel
from firesight.base._settings import apply_settings

# Not OPENAI_API_KEY, which would hand that key to whichever server is tried.
KEY_VARIABLE = "FIRESIGHT_API_KEY"


def connect(
    url: str,
    model: str,
    *,
    api_key: str | None = None,
    extra: Mapping[str, object] | None = None,
    **settings: object,
) -> LanguageModel:
    """Sends nothing yet. The key defaults to $FIRESIGHT_API_KEY.

    `extra` holds more fields for each request. `settings` are concurrency, max_tokens, temperature,
    max_side, timeout_seconds and retries.
    """
    from firesight import _chat

    endpoint, options = _chat.Endpoint(), _chat.ConnectOptions()
    apply_settings({"url": url, "model": model, **settings}, endpoint, options)
    key = os.environ.get(KEY_VARIABLE, "") if api_key is None else api_key
    endpoint.api_key = str(key).encode(errors="replace").decode()  # a TypeError would show it
    endpoint.extra = json.dumps(extra, sort_keys=True) if extra else ""
    return _chat.connect(endpoint, options)
