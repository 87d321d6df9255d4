"""Makes a wheel require the torch release it was built with: LibTorch has no stable C++ ABI."""

from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError, version


def dynamic_metadata(
    settings: Mapping[str, object], project: Mapping[str, object]
) -> dict[str, list[str]]:
    try:
        release = version("torch").partition("+")[0]
    except PackageNotFoundError:
        return {"dependencies": ["torch>=2.11"]}
    return {"dependencies": [f"torch=={release}"]}
