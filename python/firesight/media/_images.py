"""Pictures as height x width x 3 arrays of uint8 RGB."""

import os
import sys
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import NDArray

from firesight import _core
from firesight._core import Error, UsageError
from firesight.hub import StrPath

if TYPE_CHECKING:
    import PIL.Image

DLPACK_CUDA = 2

Pixels = NDArray[np.uint8]


class Tensor(Protocol):
    """An array of torch, CuPy, JAX or NumPy."""

    @property
    def ndim(self) -> int: ...
    def __dlpack__(self, *, stream: Any = None) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...


#: A path or http(s) URL, a file's bytes, an RGB array or tensor, or a PIL image.
Picture: TypeAlias = "StrPath | bytes | bytearray | memoryview | Pixels | Tensor | PIL.Image.Image"


def read_image(picture: Picture) -> Pixels:
    """A picture as a viewer shows it: upright, and over white."""
    from firesight import _pipeline

    return _pipeline.read_picture(to_native(picture))


def write_image(path: StrPath, image: Pixels) -> None:
    """PNG if the name ends in .png, and JPEG otherwise."""
    from firesight import _pipeline

    _pipeline.write_image(path, np.ascontiguousarray(image))


def render_scene(
    width: int = 640, height: int = 480, *, seed: int = 0, smoke: bool = True
) -> tuple[Pixels, tuple[float, float, float, float]]:
    """A computer-made landscape to try things on, and the box of its plume."""
    from firesight import _pipeline

    return _pipeline.render_scene(width, height, seed, smoke)


def image_loader() -> _core.ImageLoader:
    """What lets the core read pictures. The first call loads the decoders."""
    from firesight import _pipeline

    return _pipeline.image_loader


def is_tensor(picture: object) -> TypeGuard[Tensor]:
    """Whether it is another library's array, which may lie on a GPU."""
    return hasattr(picture, "__dlpack__") and not isinstance(picture, np.ndarray)


def to_native(picture: Picture) -> StrPath | bytes | Pixels:
    """One of the three forms that the C++ side takes."""
    if isinstance(picture, str | bytes | os.PathLike):
        return picture
    if isinstance(picture, bytearray | memoryview):
        return bytes(picture)
    if isinstance(picture, np.ndarray):
        return np.ascontiguousarray(picture)
    if is_tensor(picture):
        if picture.__dlpack_device__()[0] == DLPACK_CUDA:
            raise UsageError("this needs the picture on the CPU, but it is on a GPU")
        pixels = np.from_dlpack(picture)
        planar = pixels.ndim == 3 and pixels.shape[0] == 3 != pixels.shape[2]
        return np.ascontiguousarray(pixels.transpose(1, 2, 0) if planar else pixels)
    pillow = sys.modules.get("PIL.Image")
    if pillow is not None and isinstance(picture, pillow.Image):
        return _from_pillow(picture)
    raise UsageError(
        "a picture must be a path, a URL, encoded bytes, an RGB array or a PIL image, "
        f"not {type(picture).__name__}"
    )


def _from_pillow(picture: "PIL.Image.Image") -> Pixels:
    from PIL import ImageOps

    name = getattr(picture, "filename", "") or "the PIL image"
    try:
        upright = ImageOps.exif_transpose(picture)
        if upright.mode == "F" or upright.mode.startswith("I"):  # Pillow would clip these
            levels = np.asarray(upright)
            if upright.mode == "F" or ((levels < 0) | (levels > 0xFFFF)).any():
                raise Error("only pictures of 8 or 16 unsigned bits can be read")
            return _core.to_image(levels.astype(np.uint16)[..., None])
        if upright.mode == "La":  # Pillow has no direct way from there
            upright = upright.convert("LA")
        if upright.has_transparency_data:
            return _core.to_image(np.asarray(upright.convert("RGBA")))
        return np.asarray(upright.convert("RGB"))
    except (Error, OSError, ValueError) as error:
        raise Error(f"{name}: {error}") from error


def change_between(frame: Picture, earlier: Picture) -> Pixels | None:
    """What a model sees of time: half the size, and grey where nothing changed.

    Shake and exposure are taken out. None for another view, or for the same picture again.
    """
    return _core.change_between(read_image(frame), read_image(earlier))
