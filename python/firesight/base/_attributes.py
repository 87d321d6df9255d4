"""A C++ object's lists, dicts and arrays reach Python as copies. Changing one in place must not
pass for a change of the object: it is written back where the attribute can be set, and is refused
where it cannot.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from firesight import _core, _scene

_CHANGES: dict[type, str] = {
    list: "__setitem__ __delitem__ __iadd__ __imul__ append extend insert pop remove clear sort "
    "reverse",
    dict: "__setitem__ __delitem__ __ior__ update setdefault pop popitem clear",
}


def _guarded_type(plain: type) -> type:
    def changing(method: str) -> Callable[..., Any]:
        def change(self: Any, *arguments: Any, **keywords: Any) -> Any:
            owner, name, attribute = self._source
            if attribute.fset is None:
                raise TypeError(f"{name} cannot be changed; {plain.__name__}(...) gives a copy")
            value = attribute.fget(owner)
            result = getattr(value, method)(*arguments, **keywords)
            attribute.fset(owner, value)
            plain.clear(self)  # type: ignore[attr-defined]
            plain.__init__(self, value)  # type: ignore[misc]
            return result

        return change

    methods = {method: changing(method) for method in _CHANGES[plain].split()}
    # Copies and pickles are plain, and belong to nobody.
    methods["__reduce_ex__"] = lambda self, _: (plain, (plain(self),))
    return type(plain.__name__, (plain,), methods)


_GUARDED = {plain: _guarded_type(plain) for plain in _CHANGES}


def _guarded_property(name: str, attribute: Any) -> property:
    def get(owner: object) -> Any:
        value = attribute.fget(owner)
        if isinstance(value, np.ndarray):
            value.flags.writeable = False
            return value
        guarded = _GUARDED[type(value)](value)
        guarded._source = owner, name, attribute
        return guarded

    return property(get, attribute.fset, doc=attribute.__doc__)


def guard(native: type, *names: str) -> None:
    for name in names:
        setattr(native, name, _guarded_property(name, getattr(native, name)))


def guard_core() -> None:
    """What describes an object. Results, such as a dataset's paths, are the caller's to change."""
    guard(_core.DetectorInfo, "class_names", "category_ids")
    guard(_core.Dataset, "class_names", "category_ids")
    guard(_core.KernelSum, "support_vectors", "alpha")
    guard(_scene.Question, "options")
