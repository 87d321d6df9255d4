"""Words for the terminal."""


def printable(text: str) -> str:
    """Keeps a file or class name from steering the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def count(number: int, noun: str, plural: str = "s") -> str:
    return f"{number} {noun}{'' if number == 1 else plural}"
