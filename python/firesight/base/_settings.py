"""Keyword arguments into C++ option structs."""

from firesight._core import UsageError


def apply_settings(settings: dict[str, object], *owners: object) -> None:
    """Each setting goes to the first of the owners that has it."""
    for name, value in settings.items():
        owner = next((each for each in owners if hasattr(each, name)), None)
        try:
            setattr(owner, name, value)
        except AttributeError:
            raise UsageError(f"there is no setting {name!r}") from None
        except TypeError:
            raise UsageError(f"{name} cannot be {value!r}") from None
