"""Every function that a public header declares and a library exports is called from a C++ test."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = ROOT / "build/tests/cpp/firesight_tests"

NOT_CODE = r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|^#[^\n]*|\[\[.*?\]\]|= \{\}|FIRESIGHT_API'
SCOPE = r"\b(namespace|class|struct)\s+([\w:]*\w)\s*(?:final\s*)?(?::[^:].*)?$"
#: A name before its parameters, but not a destructor's, nor a type as in std::function<void(int)>.
FUNCTION = r"(?<![~<\w])(operator\s*(?:\(\)|[^\w\s(]+)|\w+)\s*\("


def declared(header):
    """The full names of the public functions that a header declares, apart from virtual ones."""
    code = re.sub(NOT_CODE, " ", header, flags=re.DOTALL | re.MULTILINE)
    names = set()
    scopes = []  # For each open brace, its name and whether what follows is public.
    for text, end in re.findall(r"(.*?)([{};]|\b(?:public|protected|private):)", code, re.DOTALL):
        scope = re.search(SCOPE, text, re.DOTALL) if end == "{" else None
        function = re.search(FUNCTION, text)
        visible = all(public for _, public in scopes)
        if function and visible and not re.search(r"\b(virtual|override)\b|^\s*using\b", text):
            names.add("::".join([*(name for name, _ in scopes), function[1]]))
        if end == "{":
            scopes.append((scope[2], scope[1] != "class") if scope else ("", False))
        elif end == "}":
            scopes.pop()
        elif end != ";":
            scopes[-1] = (scopes[-1][0], end == "public:")
    return names


def symbols(path, which, kind):
    """The signatures of a program's or library's dynamic symbols of one kind."""
    text = subprocess.check_output(["nm", "-DC", which, path], text=True)
    return set(re.findall(rf" {kind} (firesight::.*)", re.sub(r"\[abi:\w+\]", "", text)))


def test_the_header_reader_finds_public_functions_alone():
    header = """
        namespace firesight::scene {
        /// Not commented(out).
        FIRESIGHT_API std::function<void(int)> make(const Options& options = {}, int n = size(1));
        using Loader = std::function<Image (Path)>;
        class FIRESIGHT_API Reader final : public Source {
          void hidden();
         public:
          explicit Reader(std::string name = "};");
          ~Reader();
          struct Part { [[nodiscard]] bool operator==(const Part&) const; };
          int size() const { return called(); }
          virtual void idle();
          void next() override;
         private:
          struct State { void reset(); };
        };
        template <class T> void last(T);
        }
    """
    names = ["make", "Reader::Reader", "Reader::Part::operator==", "Reader::size", "last"]
    assert declared(header) == {f"firesight::scene::{name}" for name in names}


@pytest.mark.skipif(not PROGRAM.exists(), reason="the C++ tests are not built; run ./dev test")
def test_every_public_function_is_called_from_a_cpp_test():
    public = set().union(*(declared(path.read_text()) for path in ROOT.glob("include/**/*.hpp")))
    exported = {
        signature
        for library in ROOT.glob("build/src/libfiresight_*.so")
        for signature in symbols(library, "--defined-only", "T")
        if re.match(r".*?(?:operator\(\))?(?=\()", signature)[0] in public
    }
    assert any(signature.startswith("firesight::nms(") for signature in exported)
    missing = exported - symbols(PROGRAM, "--undefined-only", "U")
    assert not missing, "no C++ test calls:\n" + "\n".join(sorted(missing))
