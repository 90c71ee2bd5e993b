"""`test` and `run` explain what the real interpreter did, in the words of `check`."""

import pytest
from machine import codes

# None of these names can be worked out from the source.
HIDDEN = "''.join(reversed({!r}))".format
LOADS_NATIVELY = """
#include <dlfcn.h>
#include <stdlib.h>
int engine(void) { return dlopen("libzork.so.1", RTLD_NOW) != 0; }
"""
FAILURES = {
    "an import": (f"__import__({HIDDEN('oeg')})", "library-off-path", True),
    "ctypes": (f"import ctypes\nctypes.CDLL({HIDDEN('1.os.krozbil')})", "library-off-path", True),
    "an error that is raised anew": (f"try:\n    __import__({HIDDEN('oeg')})\nexcept ImportError:\n    raise ValueError('no')", "library-off-path", True),
    "a fallback that is absent": (f"try:\n    __import__({HIDDEN('oeg')})\nexcept ImportError:\n    import slow_geo", "library-off-path", True),
    "a swallowed error": (f"try:\n    geo = __import__({HIDDEN('oeg')})\nexcept ImportError:\n    pass\ngeo.__name__", "library-off-path", False),
    "native dlopen": ("import ctypes\nassert ctypes.CDLL('./libengine.so').engine()", "library-off-path", False),
    "find_library": (f"import ctypes.util\nassert ctypes.util.find_library({HIDDEN('sedocrab')})", "library-missing", False),
    "a function": ("import ctypes\nassert hasattr(ctypes.CDLL('./libengine.so'), 'newer')", "symbol-missing", False),
    "a module that is only quoted": ("try:\n    import absent\nexcept ImportError as error:\n    missing = [str(error)]\nelse:\n    missing = []\nif missing:\n    raise ImportError(missing[0])", "module-missing", True),
    "a module": (f"__import__({HIDDEN('tnesba')})", "module-missing", True),
}  # fmt: skip


@pytest.fixture
def app(broken):
    def write(source):
        broken.add("site/app/__init__.py", source)
        broken.add("home/libengine.so", {"source": LOADS_NATIVELY})
        return broken.really_load(["app"]).stderr.splitlines()[-1:]

    return write


@pytest.mark.parametrize(("source", "code", "certain"), FAILURES.values(), ids=FAILURES)
def test_test_names_what_the_scan_cannot_see(broken, app, source, code, certain):
    (said,) = app(source)
    report = broken.report("test", "app")
    (found,) = [finding for finding in report["findings"] if finding["severity"] != "note"]
    assert (found["severity"], found["code"], found["certain"]) == ("error", code, certain) and found["fixes"]
    first = found["evidence"][0]
    assert (first["label"], first["text"].rstrip(": ")) == ("Python says" if certain else "ends with", said)
    assert "where it failed" not in str(report)


@pytest.mark.parametrize("name", ["a swallowed error", "native dlopen"])
def test_fix_mends_what_only_running_shows(broken, app, name):
    app(FAILURES[name][0])
    assert broken.report("fix", "--yes", "app")["ok"] and broken.really_load(["app"]).returncode == 0


@pytest.mark.parametrize("name", ["ctypes", "find_library", "a function"])
def test_run_names_it_too(broken, app, name):
    app(FAILURES[name][0])
    done = broken.whyload("run", "--", broken.python, "-c", "import app")
    assert done.returncode == 1 and f"[{FAILURES[name][1]}]" in done.stderr


def test_another_package_that_swallows_an_error_is_not_blamed(broken, app):
    broken.add("site/careful.py", "try:\n    import geo\nexcept ImportError:\n    pass")
    app("import careful\nraise ValueError('unrelated')")
    assert codes(broken.report("test", "app"), "error") == ["import-failed"]


@pytest.mark.parametrize("stand_in", [False, True])
def test_a_lost_extension_of_a_namespace_package_is_the_one_cause(broken, app, stand_in):
    broken.add("site/space/part/__init__.py", "")
    broken.add("site/space/part/_other.so", {})
    if stand_in:
        broken.add("site/space/part/_core.py", "import space.part._slow")
    broken.add_package("part 1.0", {"owns": ["space/part"], "lost": ["space/part/_core.so"]})
    swallowed = f"import ctypes\ntry:\n    ctypes.CDLL({HIDDEN('1.os.artxebil')})\nexcept OSError:\n    pass\n"
    app(swallowed + "try:\n    import space.part._core\nexcept ImportError as e:\n    raise ImportError(str(e)) from e")
    broken.add_package("app 1.0", {"requires": ["part"]})
    assert codes(broken.report("test", "app"), "error") == ["package-damaged"]


def test_what_really_works_overrules_the_scan(broken, app):
    assert not app(
        f"import ctypes, functools\nfunctools.partial(ctypes.CDLL, {HIDDEN('1.os.krozbil/bil/kroz')})()\nimport geo"
    )
    assert not broken.report("app")["ok"] and broken.report("test", "app", "--strict")["ok"]


def test_faults_behind_the_real_one_stay(broken, app):
    app("int('a')\nimport geo")
    found = broken.report("test", "app")["findings"]
    assert [(f["code"], f["evidence"][0]["label"]) for f in found] == [
        ("import-failed", "Python says"),
        ("library-off-path", "next error"),
    ]


@pytest.mark.parametrize("script", ["from app import engine", "import app\napp.engine.start()"])
def test_a_lazy_name_of_a_script_is_tried(broken, app, script):
    app(
        f"def __getattr__(name):\n    if name != 'engine':\n        raise AttributeError(name)\n    return __import__({HIDDEN('oeg')})"
    )
    broken.add("home/job.py", script + "\nopen('ran', 'w')")
    assert (
        codes(broken.report("test", "job.py"), "error") == ["library-off-path"] and not broken.path("home/ran").exists()
    )


def test_the_variables_of_a_script_are_set_for_its_imports(broken, app):
    app("import os\nassert os.environ['BACKEND'] == 'plain'")
    broken.add("home/job.py", "import os\nos.environ['BACKEND'] = 'plain'\nimport app")
    assert broken.report("test", "job.py")["ok"]


def test_a_package_that_refuses_its_companion(broken, app):
    app("raise RuntimeError('engine 2.0 is too new')")
    broken.add_package("app 1.0", {"requires": ["engine==1.0; extra == 'cpu'"]})
    broken.add_package("engine 2.0", {})
    (found,) = broken.report("test", "app")["findings"]
    assert found["code"] == "package-mismatch" and "engine==1.0" in found["fixes"][0]["command"]


def test_the_import_sees_nothing_of_being_watched(broken, app):
    assert not app("import os, sys\nassert 'LD_DEBUG' not in os.environ and 'ctypes' not in sys.modules")
    assert broken.report("test", "app", "--strict")["ok"]


def test_fix_mends_a_load_in_a_scripts_own_module(broken):
    broken.write("home/helper.py", "import ctypes\nctypes.CDLL('libzork.so.1')\n")
    broken.write("home/main.py", "import helper\n")
    assert broken.start(broken.python, "main.py").returncode == 1
    assert broken.report("fix", "--yes", "main.py")["ok"] and broken.start(broken.python, "main.py").returncode == 0
