"""Writes the .pyi files of the installed extension modules, into the source tree or a given folder.

Run it after a change to the bindings is built. tests/python/test_stubs.py fails until then.
"""

import dataclasses
import enum
import importlib
import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import torch  # noqa: F401  (_nn needs its libraries)
from pybind11_stubgen import arg_parser, stub_parser_from_args
from pybind11_stubgen.printer import Printer
from pybind11_stubgen.structs import Attribute, Class, Field, QualifiedName

ROOT = Path(__file__).parents[1]
MODULES = [f"firesight._{name}" for name in ("core", "pipeline", "nn", "scene", "chat", "watch")]
HEADER = "# Written by cmake/stubs.py from bindings/. Do not edit.\n"
#: pybind11's spellings, and plainer ones that pass `mypy --strict`.
PLAINER = {
    r"typing\.SupportsInt( \| typing\.SupportsIndex)?": "int",
    r"typing\.SupportsFloat( \| typing\.SupportsIndex)?": "float",
    r"os\.PathLike \| str \| bytes": "str | os.PathLike",
    r"os\.PathLike(?!\[)": "os.PathLike[str]",
}

TUPLE, DATACLASS = "typing.NamedTuple", "dataclasses.dataclass"
OPTIONS = arg_parser().parse_args(["--exit-code", *MODULES])


def type_of(value):
    kind = type(value)
    if kind is dict:
        return "dict[{}, {}]".format(*map(type_of, next(iter(value.items()))))
    if kind in (list, tuple):
        return f"list[{type_of(value[0])}]" if kind is list else f"tuple[{type_of(value[0])}, ...]"
    return f"{kind.__module__}.{kind.__name__}".removeprefix("builtins.")


class Parser(type(stub_parser_from_args(OPTIONS))):
    def parse_annotation_str(self, text):
        for pattern, plain in PLAINER.items():
            text = re.sub(pattern, plain, text)
        return super().parse_annotation_str(text)

    def handle_attribute(self, path, value):
        """A constant gets the type of its items. Its value may differ between builds."""
        if path[-1].startswith("__") and path[-1] != "__version__":
            return None
        return Attribute(path[-1], None, self.parse_annotation_str(type_of(value)))

    def handle_class(self, path, class_):
        """An enum is declared by its members, and a record of bindings/record.hpp by its fields."""
        if issubclass(class_, enum.Enum):
            members = [Field(Attribute(name, None), None) for name in class_.__members__]
            return Class(path[-1], None, [self.parse_annotation_str("enum.Enum").name], [], members)
        if not dataclasses.is_dataclass(class_) and not hasattr(class_, "_fields"):
            return super().handle_class(path, class_)
        base = TUPLE if hasattr(class_, "_fields") else DATACLASS
        record = Class(path[-1], class_.__doc__, [self.parse_annotation_str(base).name])
        for name, annotation in class_.__annotations__.items():
            has_default = name in getattr(class_, "_field_defaults", ())
            default = self.handle_value(None) if has_default else None
            attribute = Attribute(name, default, self.parse_annotation_str(annotation))
            record.fields.append(Field(attribute, None))
        return record


class InOrder(Printer):
    def print_class_body(self, class_):
        """The order of a record's fields matters, and stubgen would sort them."""
        if not set(map(str, class_.bases)) & {TUPLE, DATACLASS}:
            return super().print_class_body(class_)
        fields = [line for field in class_.fields for line in self.print_field(field)]
        return self.print_docstring(class_.doc) + fields


def main(folder=ROOT / "python/firesight"):
    # The package's own code wraps some properties, which would hide their types. So it is not run.
    sys.modules["firesight"] = importlib.util.module_from_spec(
        importlib.util.find_spec("firesight")
    )
    parser, printer = Parser(), InOrder(invalid_expr_as_ellipses=False)
    modules = [
        parser.handle_module(QualifiedName.from_str(name), importlib.import_module(name))
        for name in MODULES
    ]
    parser.finalize()
    paths = [Path(folder, f"{module.name}.pyi") for module in modules]
    for module, path in zip(modules, paths, strict=True):
        module.attributes = [each for each in module.attributes if each.name != "__all__"]
        text = HEADER + "\n".join(printer.print_module(module))
        decorated = r"@dataclasses.dataclass(frozen=True)\nclass \1:"
        path.write_text(re.sub(r"class (\w+)\(dataclasses\.dataclass\):", decorated, text))
    subprocess.run([sys.executable, "-m", "ruff", "format", "-q", *paths], cwd=ROOT, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
