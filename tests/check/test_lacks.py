"""One package asks for what another does not have. Python's own import judges every pair."""

import json
import random

import pytest
from machine import Machine, codes

LAZY = """
import importlib, types
class Lazy(types.ModuleType):
    def __init__(self, name, table):
        super().__init__(name)
        self._table = {key: value for value, keys in table.items() for key in keys}
        self.__path__ = __import__("os").path.dirname(__file__).split("|")
    def __getattr__(self, name):
        if name in self._table:
            return getattr(importlib.import_module("." + self._table[name], self.__name__), name)
        elif name.endswith("ch") and COMPUTES:
            return name
        raise AttributeError(name)
"""
STANDS_IN = "import sys\nfrom .lazy import Lazy\nsys.modules[__name__] = Lazy(__name__, {'inner': %s})"
ATTACH = """
def attach(table):
    homes = {name: home for home, names in table.items() for name in names}
    def getter(name):
        if name in homes:
            return name
        raise AttributeError(name)
    return getter, list(homes)
__getattr__, __all__ = attach({'inner': [%r]})
"""
EXPIRED = """
gone = {name: "why" for name, _ in [("fetch", 1)]}
for name in dir(int): globals()[name.upper()] = 1
def __getattr__(name):
    if name in gone:
        raise AttributeError(gone[name])
    raise AttributeError(name)
"""
# A provider is its __init__.py, or all its files. KIT stands for its name. These cannot have `fetch`:
WITHOUT = {
    "empty": "",
    "renamed": "def download(fetch=1):\n    fetch = 2",
    "only for type checkers": "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    fetch = 1",
    "moved": {"__init__": "from . import inner", "inner": "def fetch(): pass"},
    "star": {"__init__": "from .inner import *", "inner": "other = 1"},
    "not exported": {
        "__init__": "from .inner import *",
        "inner": "from os import sep as fetch\n__all__ = ['a']\na = 1",
    },
    "reads its globals": "names = list(globals())\nfor n in ('a', 'b'):\n    globals()[n] = 1",
    "deprecations": "def __getattr__(name):\n    if name == 'old':\n        return 1\n    raise AttributeError(name)",
    "looks in its globals": "def __getattr__(name):\n    try:\n        return globals()[name]\n"
    "    except KeyError:\n        raise AttributeError(name)",
    "expired": EXPIRED,
    "lazy table": ATTACH % "other",
    "lazy object": {"__init__": STANDS_IN % "['other']", "lazy": "COMPUTES = False" + LAZY},
}
EXPORT = "import sys\ndef export(f):\n    setattr(sys.modules['KIT'], f.__name__, f)\n    return f"
# And these have it, though that is hard to see:
WITH = {
    "filled by a function": {
        "__init__": "from . import build",
        "build": "import sys\ndef fill(it):\n    it.__dict__.update({'fe' + 'tch': int})\nfill(sys.modules['KIT'])",
    },
    "getter": "def __getattr__(name): return name",
    "getter by pattern": "def __getattr__(name):\n    if name.title()[0] == 'F':\n        return 1\n    raise AttributeError",
    "getter that forwards": {
        "__init__": "from . import inner\ndef __getattr__(name):\n    try:\n        return vars(inner)[name]\n"
        "    except KeyError:\n        raise AttributeError(name)",
        "inner": "fetch = 1",
    },
    "lazy table": ATTACH % "fetch",
    "lazy object": {
        "__init__": STANDS_IN % "['FETCH'.lower()]",
        "lazy": "COMPUTES = False" + LAZY,
        "inner": "fetch = 1",
    },
    "lazy object that computes": {"__init__": STANDS_IN % "[]", "lazy": "COMPUTES = True" + LAZY},
    "other object": "import sys, types\nsys.modules[__name__] = types.SimpleNamespace(**{'hctef'[::-1]: 1})",
    "other class": "import sys\nclass M(type(sys)):\n    def __getattr__(s, n): return n\nsys.modules[__name__].__class__ = M",
    "globals": "globals().update(fetch=1)",
    "globals in a comprehension": "[globals().setdefault(n[::-1], 1) for n in iter(['hctef'])]",
    "globals in a method": "class A:\n    def __init__(self):\n        globals()['hctef'[::-1]] = 1\nA()",
    "locals": "locals()['hctef'[::-1]] = 1",
    "exec": "exec('hctef'[::-1] + ' = 1')",
    "global": "class A:\n    def __init__(self):\n        global fetch\n        fetch = 1\nA()",
    "unpacked by with": "import contextlib\nwith contextlib.nullcontext((1, 2)) as (a, fetch): pass",
    "in a handler": "try:\n    1 / 0\nexcept ZeroDivisionError:\n    fetch = 1",
    "star of a computed name": {"__init__": "from .inner import *", "inner": "vars()['hctef'[::-1]] = 1"},
    "star in a handler": {
        "__init__": "try:\n    1 / 0\nexcept ZeroDivisionError:\n    from .inner import *",
        "inner": "fetch = 1",
    },
    "exported by a decorator": {
        "__init__": "from . import inner",
        "tools": EXPORT,
        "inner": "from .tools import export\n\n@export\ndef fetch(): pass",
    },
    "set through the stack": {
        "__init__": "from .tools import fill\nfill()",
        "tools": "import sys\ndef fill():\n    sys._getframe(1).f_globals['hctef'[::-1]] = 1",
    },
    "set by a part": {
        "__init__": "from . import inner",
        "inner": "class A:\n    def __init__(self):\n        KIT.fetch = 1\nimport KIT\nA()",
    },
    "enumeration": "import enum\n@enum.global_enum\nclass A(enum.IntEnum):\n    fetch = 1",
}
ASKS = {
    "name": "from KIT import fetch",
    "attribute": "import KIT\nget = KIT.fetch",
    "in a call": "import KIT as k\ndef start():\n    return k.fetch\nstart()",
    "default": "import KIT\ndef f(a=KIT.fetch): pass",
    "annotation": "import KIT\ndef f(a: KIT.fetch): pass",
    "member": "import KIT\nclass A:\n    def f(self) -> KIT.fetch: pass",
    "field": "from __future__ import annotations\nimport KIT\nclass A:\n    a: int = KIT.fetch",
    "raised again": "try:\n    from KIT import fetch\nexcept ImportError as error:\n    raise RuntimeError(error)",
}
DOES_WITHOUT = {
    "caught": "try:\n    from KIT import fetch\nexcept ImportError:\n    fetch = None",
    "flag": "ok = False\ntry:\n    from KIT import fetch\n    ok = True\nexcept ImportError:\n    pass\nif ok:\n    from KIT import fetch",
    "suppressed": "import contextlib, KIT\nok = None\nwith contextlib.suppress(AttributeError):\n    KIT.fetch\n    ok = 1\nif ok:\n    KIT.fetch",
    "guarded": "import KIT\nget = KIT.fetch if hasattr(KIT, 'fetch') else getattr(KIT, 'fetch', None)",
    "patched": "import KIT\nKIT.fetch = 1\nfrom KIT import fetch",
    "patched unseen": "import KIT\nlist(map(lambda n: setattr(KIT, n, 1), ['fetch']))\nfrom KIT import fetch",
    "postponed annotation": "from __future__ import annotations\nimport KIT\ndef f(a: KIT.fetch) -> KIT.fetch: pass",
    "local annotation": "import KIT\ndef f():\n    a: KIT.fetch = 1\nf()",
    "in a lambda": "import KIT\ndef f(a=lambda: KIT.fetch): pass",
    "never called": "import KIT\ndef f():\n    return KIT.fetch",
    "hidden by a member": "import KIT\nclass A:\n    class KIT:\n        fetch = 1\n    a = KIT.fetch",
}
VERSION = "import KIT\nfrom packaging.version import Version\n"
REQUIRE = """
import importlib.metadata, re, warnings
def require(text):
    name, least = re.split(">=", text)
    if not float(importlib.metadata.version(name)) >= float(least):
        %s
for text in ["KIT>=1.0", "KIT>=3.0"]:
    require(text)
"""
PARSER = "class Version(tuple):\n    def __new__(cls, text): return tuple(map(int, text.split('.')))"
# The provider is at 2.0. Each is given with whether the importer refuses that.
TESTS = {
    "tuple": (
        "import KIT\nif tuple(map(int, KIT.__version__.split('.'))) > (1, 9):\n    raise ImportError('no')",
        True,
    ),
    "parsed": (
        VERSION + "have = Version(KIT.__version__)\nif have < Version('2.1'):\n    raise RuntimeError('no')",
        True,
    ),
    "metadata": (
        VERSION + "from importlib.metadata import version\ndef fail(): raise ImportError('no')\n"
        "if Version(version('KIT')) >= Version('2.0'):\n    fail()",
        True,
    ),
    "assertion": (VERSION + "assert Version(KIT.__version__) < Version('2.0'), 'no'", True),
    "requirement": (REQUIRE % "raise ImportError(text)", True),
    "requirement that only warns": (REQUIRE % "warnings.warn(text)", False),
    "met": (VERSION + "if Version(KIT.__version__) < Version('1.10'):\n    raise ImportError('no')", False),
    "older branch": (VERSION + "if Version(KIT.__version__) < Version('2.0'):\n    from KIT import fetch", False),
    "newer branch": (VERSION + "if Version(KIT.__version__) >= Version('2.0'):\n    from KIT import fetch", True),
}
ALIAS = "import os, sys\nsys.modules[__name__ + '.%s'] = os"
SUBMODULES = {
    "gone": ("", True),
    "another alias": (ALIAS % "other", True),
    "alias": (ALIAS % "fetch", False),
    "alias in a loop": ("import os, sys\nfor n in iter(['fetch']):\n    sys.modules[f'{__name__}.{n}'] = os", False),
    "finder": (
        "import sys, importlib.machinery as m\nclass F:\n    def find_spec(name, *rest):\n"
        "        return m.ModuleSpec(name, None, is_package=True) if name.startswith(__name__) else None\n"
        "sys.meta_path.append(F)",
        False,
    ),
}


def pairs():
    choose = random.Random(1).choice
    for name, provider in WITHOUT.items():
        yield f"without: {name}", provider, ASKS["name"], True
    for name, provider in WITH.items():
        yield f"with: {name}", provider, choose(list(ASKS.values())), False
    for name, importer in ASKS.items():
        yield f"asks: {name}", choose(list(WITHOUT.values())), importer, True
    for name, importer in DOES_WITHOUT.items():
        yield f"does without: {name}", "", importer, False
    for name, (importer, fails) in TESTS.items():
        yield f"version: {name}", "__version__ = '2.0'", importer, fails
    for name, (provider, fails) in SUBMODULES.items():
        yield f"submodule: {name}", provider, "import KIT.fetch", fails


PAIRS = {name: (place, *rest) for place, (name, *rest) in enumerate(pairs())}
TRY_ALL = """
import json
def fails(name):
    try:
        __import__(name)
    except Exception:
        return True
    return False
print(json.dumps([fails(f"app{place}") for place in range(%d)]))
"""


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("lacks"))
    machine.write("site/packaging/version.py", PARSER)
    for place, provider, importer, _ in PAIRS.values():
        for name, source in (provider if isinstance(provider, dict) else {"__init__": provider}).items():
            machine.write(f"site/kit{place}/{name}.py", source.replace("KIT", f"kit{place}") + "\n")
        machine.write(f"site/app{place}/__init__.py", importer.replace("KIT", f"kit{place}") + "\n")
        machine.add_package(f"kit{place} 2.0", {})
        machine.add_package(f"app{place} 1.0", {"requires": [f"kit{place}"]})
    return machine, json.loads(machine.start(machine.python, "-c", TRY_ALL % len(PAIRS)).stdout)


def problems(machine, *targets):
    return [found for found in machine.report(*targets)["findings"] if found["severity"] != "note"]


@pytest.mark.parametrize("name", PAIRS)
def test_pair(world, name):
    (machine, really_fails), (place, _, _, fails) = world, PAIRS[name]
    assert really_fails[place] == fails
    found = problems(machine, f"app{place}")
    assert [(each["severity"], each["code"]) for each in found] == [("error", "package-mismatch")] * fails
    assert not fails or (f"app{place} 1.0" in found[0]["message"] and f"kit{place} 2.0" in found[0]["message"])


def test_all_that_one_package_lacks_is_one_error(tmp_path):
    files = {"site/kit/__init__.py": "", "site/app/__init__.py": "from kit import one, two\nimport kit.three"}
    machine = Machine(tmp_path).build({"files": files, "packages": {"kit 2.0": {}, "app 1.0": {}}})
    [found] = problems(machine, "app")
    assert found["message"] == "app 1.0 needs kit.one, which kit 2.0 does not have"
    assert all(words in str(found["evidence"]) for words in ("cannot import name 'one'", "kit.two and kit.three"))


@pytest.mark.parametrize(
    "source",
    [
        "type A = kit.fetch",
        "class A:\n    type B = kit.fetch",
        "class A[T: kit.fetch]: pass",
        "def f[T: (kit.fetch, int)](a: T): pass",
        "from kit import Alias",
    ],
)
def test_type_statements_of_python_3_12_are_lazy(tmp_path, source):
    files = {"site/kit/__init__.py": "type Alias = int", "home/main.py": f"import kit\n{source}"}
    assert not problems(Machine(tmp_path).build({"files": files, "packages": {"kit 2.0": {}}}), "main.py")


REDIRECTOR = """
import os, sys, importlib.machinery as m
class Finder:
    def find_spec(name, *rest):
        if name == "kit.gpu":
            return m.PathFinder.find_spec(name, [os.path.join(os.path.dirname(__file__), "newer")])
sys.meta_path.insert(0, Finder)
"""


def test_another_package_may_serve_a_whole_subpackage(tmp_path):
    files = {f"site/{name}.py": "" for name in ("kit/__init__", "kit/gpu/__init__", "newer/gpu/core")}
    files |= {
        "site/newer/gpu/__init__.py": "launch = 1",
        "site/redirector.py": REDIRECTOR,
        "site/redirector.pth": "import redirector",
        "home/may.py": "import kit.gpu.core\nfrom kit.gpu import launch",
        "home/cannot.py": "from kit import launch",
    }
    machine = Machine(tmp_path).build({"files": files, "packages": {"kit 2.0": {}}})
    for script, fails in ("may.py", False), ("cannot.py", True):
        assert bool(machine.start(machine.python, script).returncode) == bool(problems(machine, script)) == fails


def test_native_code_may_add_a_name(tmp_path):
    source = 'void *PyImport_ImportModule(const char *); void *add(void) { return PyImport_ImportModule("kit.part"); }'
    files = {
        "site/kit/__init__.py": "from . import _c",
        "site/kit/part.py": "",
        "site/kit/_c.so": {"source": source, "strings": ["Tensor"]},
        "home/may.py": "from kit.part import FloatTensor",
        "home/cannot.py": "from kit.part import FloatArray",
    }
    machine = Machine(tmp_path).build({"files": files, "packages": {"kit 2.0": {}}})
    assert not problems(machine, "may.py")
    assert "your code needs kit.part.FloatArray" in problems(machine, "cannot.py")[0]["message"]


@pytest.mark.parametrize("strings, errors", [(["rotor"], 0), (["other"], 1), (["rotor", "cython_runtime"], 1)])
def test_native_code_may_add_a_name_to_another_package(tmp_path, strings, errors):
    source = 'void *PyImport_ImportModule(const char *); void *add(void) { return PyImport_ImportModule("kit"); }'
    files = {
        "site/kit/__init__.py": "",
        "site/app/__init__.py": "import kit\nfrom . import _c\nrotor = kit.rotor",
        "site/app/_c.so": {"source": source, "strings": strings},
    }
    machine = Machine(tmp_path).build({"files": files, "packages": {"kit 2.0": {}, "app 1.0": {}}})
    assert len(problems(machine, "app")) == errors


def test_all_finds_it_behind_a_package_that_it_has_read_before(tmp_path):
    files = {f"site/{name}/_c.so": {} for name in ("akit", "bapp", "capp")}
    files |= {
        "site/akit/__init__.py": "",
        "site/bapp/__init__.py": "from akit import one",
        "site/capp/__init__.py": "import bapp",
    }
    machine = Machine(tmp_path).build({"files": files, "packages": {"akit 2.0": {}, "bapp 1.0": {}, "capp 1.0": {}}})
    assert ["will not import" in each["verdict"] for each in machine.report("--all")["checked"]] == [False, True, True]


OLD_INTERFACE = ["module compiled against ABI version", "numpy.core._multiarray_umath"]
TRIES = "try:\n        from ._fast_avx2 import *\n        %s\n    except ImportError:\n        loaded = False"
CHOICES = [
    f"loaded = False\nif able:\n    {TRIES % 'loaded = True'}\nif not loaded:\n    from ._fast import *",
    f"loaded = able\nif loaded:\n    {TRIES % 'pass'}\nif not loaded:\n    from ._fast import *",
    "if able:\n    from ._fast_avx2 import *\nelse:\n    from ._fast import *",
]


def with_builds(top, choice, **extension):
    files = {"site/app/__init__.py": "import random\nable = random.random() > 0.5\n" + choice, "site/app/_other.so": {}}
    files |= {"site/app/_fast.so": extension, "site/app/_fast_avx2.so": extension}
    return Machine(top).build({"files": files, "packages": {"app 1.0": {}}})


@pytest.mark.parametrize("choice", CHOICES)
def test_one_of_several_builds_must_load(tmp_path, choice):
    machine = with_builds(tmp_path, choice, needs=["libnowhere.so.1"])
    [found] = problems(machine, "app")
    assert (found["severity"], found["code"], found["certain"]) == ("error", "library-missing", True)
    machine.add("site/app/_fast_avx2.so", {})
    assert codes(machine.report("app"), "error") == []


@pytest.mark.parametrize("choice", CHOICES)
def test_one_of_several_builds_counts_as_loaded(tmp_path, choice):
    machine = with_builds(tmp_path, choice, strings=OLD_INTERFACE, needs=["libshared.so"], runpath="$ORIGIN")
    machine.build({"files": {"site/app/libshared.so": {}, "site/numpy/__init__.py": ""}, "packages": {"numpy 2.1": {}}})
    report = machine.report("app")
    assert codes(report, "error") == ["package-mismatch"]
    assert [item["when"] for item in report["objects"] if item["name"] == "libshared.so"] == ["import"]


@pytest.mark.parametrize(
    "requires, severities", [(["numpy"], ["error"]), ([], ["warning"]), (["numpy; extra == 'a'"], [])]
)
def test_an_extension_that_takes_numpy_where_there_is_none(tmp_path, requires, severities):
    files = {"site/app/__init__.py": "from . import _c", "site/app/_c.so": {"strings": OLD_INTERFACE}}
    machine = Machine(tmp_path).build({"files": files, "packages": {"app 1.0": {"requires": requires}}})
    assert [(each["severity"], each["code"]) for each in problems(machine, "app")] == [
        (severity, "module-missing") for severity in severities
    ]


def test_the_library_behind_an_extension_was_built_for_the_old_numpy(tmp_path):
    files = {
        "site/app/__init__.py": "from . import _c",
        "site/app/_c.so": {"needs": ["libapp_python.so"], "runpath": "$ORIGIN"},
        "site/app/libapp_python.so": {"strings": OLD_INTERFACE},
        "site/numpy/__init__.py": "",
    }
    machine = Machine(tmp_path).build({"files": files, "packages": {"app 1.0": {}, "numpy 2.1": {}}})
    assert [(each["severity"], each["code"]) for each in problems(machine, "app")] == [("warning", "package-mismatch")]


def test_setuptools_supplies_distutils(tmp_path):
    machine = Machine(tmp_path, rooted=True)
    machine.write("site/app.py", "import distutils.version")
    machine.write("site/setuptools/_distutils/__init__.py", "")
    assert codes(machine.report("app"), "error") == ["module-missing"]
    machine.write("site/distutils-precedence.pth", "import os; enabled = os.environ.get(var, 'local') == 'local'")
    assert not problems(machine, "app")
    machine.env["SETUPTOOLS_USE_DISTUTILS"] = "stdlib"
    assert codes(machine.report("app"), "error") == ["module-missing"]


@pytest.mark.parametrize(
    "strings, proved",
    [
        (["cython_runtime", "__test__"], True),
        (["cython_runtime", "__test__", "fetch"], False),
        (["cython_runtime"], False),
    ],
)
def test_an_extension_proves_it_only_where_all_its_names_can_be_read(tmp_path, strings, proved):
    files = {"site/kit/__init__.py": "from ._c import *", "site/kit/_c.so": {"strings": strings}}
    files["home/train.py"] = "from kit import fetch"
    machine = Machine(tmp_path).build({"files": files, "packages": {"kit 2.0": {}}})
    assert bool(problems(machine, "train.py")) == proved


@pytest.mark.parametrize("line", ["x = globals()[", "sys.modules[", "setattr(a, b, 1); c.name1 = 1", "def name1(): 0"])
def test_a_provider_that_is_costly_to_search(tmp_path, line):
    text = f'"""\n{line}' + f"\n{line}" * 20_000 + '"""'
    files = {"site/kit/__init__.py": f"from . import inner\n{text}", "site/kit/inner.py": text}
    files["home/train.py"] = "".join(f"from kit import name{n}\nimport kit.part{n}\n" for n in range(3))
    machine = Machine(tmp_path).build({"files": files, "packages": {"kit 2.0": {}}})
    assert set(codes(machine.report("train.py"), "error")) <= {"package-mismatch"}
