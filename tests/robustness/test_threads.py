"""Checks that are large enough to start threads. `make test-threads` runs them under ThreadSanitizer."""

import zipfile

import pytest
from images import layer, report
from machine import Machine, codes
from windows_and_macos import Windows, pe_file

PARTS = 150
# As delvewheel writes it into most wheels for Windows.
STANZA = """
def patch():
    import os
    if os.path.isdir(libs := os.path.abspath(os.path.join(os.path.dirname(__file__), os.pardir, "pkg.libs"))):
        os.add_dll_directory(libs)
patch()
"""


def large_package():
    """Each part imports another standard package, so that both threads keep looking in the same places."""
    parts = {f"pkg/part{n}.py": f"import standard{n}.inner\nfrom pkg import part{n // 2}\n" for n in range(PARTS)}
    return parts | {"pkg/parts.py": "".join(f"from . import part{n}\n" for n in range(PARTS))}


def standard_library(suffix):
    return ["os" + suffix, "ctypes/__init__" + suffix] + [
        f"standard{n}/{name}{suffix}" for n in range(PARTS) for name in ("__init__", "inner")
    ]


def embedded(root, suffix):
    machine = Windows(root, "311")
    (root / "Python/Lib/os.py").unlink()
    machine.write("/Python/python311._pth", "python311.zip\r\n.\r\nimport site\r\n")
    machine.write("/Python/_ctypes.pyd", pe_file(["PyInit__ctypes"]))
    with zipfile.ZipFile(root / "Python/python311.zip", "w") as archive:
        for name in standard_library(suffix):
            archive.writestr(name, "import _ctypes" if name.startswith("ctypes") else "")
    for path, source in large_package().items():
        machine.write(path, source)
    machine.package(STANZA + "from . import parts", needs={"blas.dll": ["solve"]})
    machine.write("pkg.libs/blas.dll", pe_file(["solve"]))
    return machine


@pytest.mark.parametrize("suffix", [".pyc", ".py"])
def test_embedded_python_with_its_standard_library_in_an_archive(tmp_path, suffix):
    machine = embedded(tmp_path, suffix)
    for _ in range(10):
        answer = machine.check()
        assert answer.codes == []
        assert answer.objects["blas.dll"]["when"] == answer.objects["_ctypes.pyd"]["when"] == "import"
    (machine.root / "Python/Lib/site-packages/pkg.libs/blas.dll").unlink()
    assert machine.check().codes == ["error library-missing"]


@pytest.fixture
def linux(tmp_path):
    """A large package, whose extension takes thousands of symbols from a library that lacks the last."""
    symbols = [f"f{n}" for n in range(5000)]
    table = "".join(f"extern char {name};" for name in symbols) + f"char *table[] = {{&{',&'.join(symbols)}}};"
    files = {f"site/{path}": source for path, source in large_package().items()}
    files |= {f"site/{path}": "" for path in standard_library(".py")[2:]}
    files["site/pkg/__init__.py"] = "from . import parts, ext"
    files["site/pkg/ext.so"] = {"source": table, "needs": ["libmany.so"], "runpath": "$ORIGIN"}
    files["site/pkg/libmany.so"] = {"source": f"char {','.join(symbols[:-1])};"}
    return Machine(tmp_path / "root", rooted=True).build({"files": files})


def test_a_large_package_with_many_symbols(linux):
    for _ in range(5):
        answer = linux.report("pkg")
        assert codes(answer, "error") == ["symbol-missing"] and "f4999" in str(answer["findings"])


def test_the_same_in_an_archive_of_the_machine(linux, tmp_path):
    paths = [path for path in linux.top.rglob("*") if path.is_file() and not path.is_symlink()]
    members = {str(path.relative_to(linux.top)): path.read_bytes() for path in paths}
    members["venv/bin/python"] = (b"2", str((linux.top / "venv/bin/python").readlink()))
    (tmp_path / "root.tar").write_bytes(layer(members))
    assert codes(report(tmp_path / "root.tar", "--python", linux.python, "pkg"), "error") == ["symbol-missing"]
