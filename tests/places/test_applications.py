"""A directory as a target, its plug-ins, the Python that is found nearby, and the double-click."""

import json
import shutil
import venv

import pytest
from machine import SCHEMA, WHYLOAD, codes

NODES = "app/custom_nodes"
# What ComfyUI does with each entry.
HOST = """
import importlib.util, os, sys
def load_all():
    for name in sorted(os.listdir("custom_nodes")):
        path = os.path.abspath(os.path.join("custom_nodes", name))
        if name.endswith((".disabled", ".txt")):
            continue
        file = path if name.endswith(".py") else os.path.join(path, "__init__.py")
        spec = importlib.util.spec_from_file_location(path.replace(".", "_x_"), file)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except Exception:
            print(name)
if len(sys.argv) > 1:
    load_all()
"""


@pytest.fixture
def app(broken):
    broken.path("app").mkdir()
    broken.path("app/venv").symlink_to(broken.top / "venv")
    broken.write("app/main.py", HOST)
    broken.write("app/folder_paths.py", "")
    broken.write(f"{NODES}/good-1.2/__init__.py", "from .nodes import A\n")
    broken.write(f"{NODES}/good-1.2/nodes.py", "import folder_paths\nA = 1\n")
    return broken


def ask(machine, *words, **options):
    done = machine.start(WHYLOAD, "--json", *words, **options)
    SCHEMA.validate(report := json.loads(done.stdout))
    return report


def failing(report):
    return [each["subject"].rpartition("/")[2] for each in report["checked"] if "will not" in each["verdict"]]


def test_each_plugin_gets_the_verdict_of_its_real_load(app):
    app.write(f"{NODES}/deep/__init__.py", "from .inner.nodes import *\n")
    app.write(f"{NODES}/deep/inner/nodes.py", "from .. import helper\n")
    app.write(f"{NODES}/deep/helper.py", "import geo\n")
    app.write(f"{NODES}/single.py", "import absent\n")
    app.write(
        f"{NODES}/own-path/__init__.py", "import os, sys\nsys.path.append(os.path.dirname(__file__))\nimport my\n"
    )
    app.write(f"{NODES}/own-path/my.py", "")
    app.write(f"{NODES}/no-path/__init__.py", "import sibling\n")
    app.write(f"{NODES}/no-path/sibling.py", "")
    app.write(f"{NODES}/twice/twice/__init__.py", "")
    app.write(f"{NODES}/unpacked/src/nodes.py", "")
    app.write(f"{NODES}/off.disabled/__init__.py", "import absent\n")
    app.write(f"{NODES}/notes.txt", "")
    real = app.start("sh", "-c", "cd ../app; venv/bin/python main.py all").stdout.split()
    for words in ["../app"], ["../app/main.py", "--python", app.python], ["../app/custom_nodes"], ["test", "../app"]:
        report = ask(app, *words)
        assert failing(report) == real == ["deep", "no-path", "single.py", "twice", "unpacked"]
        assert len(report["checked"]) == 8
    for target in f"../{NODES}/deep/", f"../{NODES}/deep/__init__.py":
        report = ask(app, target, "--python", app.python)
        assert failing(report) == ["deep"] and codes(report, "error") == ["library-off-path"]


def test_no_plugin_is_run(app):
    app.write(f"{NODES}/loud/__init__.py", "import json\nopen(__file__ + '.ran', 'w')\n")
    assert ask(app, "test", "../app")["ok"] and not list(app.top.rglob("*.ran"))


def test_a_plugins_requirements_move_nothing_that_is_installed(app):
    for name in "torch 2.8.0", "onnxruntime-gpu 1.22.0", "numpy 2.2.6":
        app.add_package(name, {"owns": []})
    app.write("site/pip/__main__.py", "")
    app.write(f"{NODES}/needy/__init__.py", "import extra_module\n")
    wanted = [
        "--extra-index-url https://files.example",
        "torch==2.1",
        "numpy<2",
        "onnxruntime",
        "extra-thing>=2  # new",
    ]
    app.write(f"{NODES}/needy/requirements.txt", "\r\n".join([*wanted, "old; python_version<'3'"]))
    command = ask(app, "../app")["findings"][0]["fixes"][0]["command"]
    assert command.partition(" install ")[2].replace("'", "").split() == ["extra-thing>=2", "torch==2.8.0"]


def test_the_applications_own_requirements(app):
    app.write("site/pip/__main__.py", "")
    app.write("app/folder_paths.py", "import new_need\n")
    app.write("app/requirements.txt", "new-need\n")
    assert ask(app, "../app")["findings"][0]["fixes"][0]["command"].endswith(" install new-need")
    app.write("app/requirements.txt", "new-need\ntorch\n")
    assert "torch" not in json.dumps(ask(app, "../app")["findings"])


def test_a_name_is_a_module_before_it_is_a_directory(app):
    app.write("home/mine/__init__.py", "")
    app.write("home/mine/main.py", "import absent\n")
    assert ask(app, "mine", "--python", app.python)["ok"] and not ask(app, "./mine", "--python", app.python)["ok"]
    assert ask(app, "app", "--cwd", app.top)["checked"][0]["subject"] == "main.py"


def test_an_environment_that_is_named_after_a_module(app):
    def subjects(*words, **options):
        return [each["subject"].split()[0] for each in ask(app, *words, **options)["checked"]]

    app.add("site/mine.py", "import absent\n")
    for name in "mine", "torch", "other", "venv":
        venv.create(app.path("home") / name, symlinks=True)
    active = {"VIRTUAL_ENV": f"{app.top}/venv"}
    assert subjects("mine", env=active) == subjects("mine", "--python", app.python) == ["mine"]
    assert subjects("torch", env={"VIRTUAL_ENV": f"{app.top}/home/torch"}) == ["torch"]
    for directory in "./mine", "other", "venv":
        assert f"is installed for {app.top}/home/" in app.start(WHYLOAD, directory, env=active).stderr


@pytest.mark.parametrize("file", ["home/torch/notes.txt", "home/mine/setup.py", "site/mine/include/mine.h"])
def test_a_directory_does_not_pass_for_the_package(app, file):
    app.write(file, "")
    name = file.split("/")[1]
    assert app.start(app.python, "-c", f"import {name}").returncode == 0
    for command in "check", "test":
        report = ask(app, command, name, "--python", app.python)
        assert codes(report, "error") == ["module-missing"] and report["checked"][0]["verdict"] == "is not installed"


def test_a_namespace_package_is_a_package(app):
    app.write("home/mine/deep/er/part.py", "")
    app.write("home/torch/part.py", "")
    assert all(ask(app, name, "--python", app.python)["ok"] for name in ("mine", "torch.part"))


def test_the_python_nearby(app):
    def python_from(cwd, **options):
        return ask(app, "os", "--cwd", app.top / cwd, **options)["checked"][0]["python"]

    assert python_from("app") == python_from(NODES) == f"{app.top}/app/venv/bin/python"
    app.write("project/code/a.py", "")
    app.path("project/my_env").symlink_to(app.top / "venv")
    assert python_from("project/code").startswith("/usr")
    app.write("project/pyproject.toml", "")
    assert python_from("project/code") == f"{app.top}/project/my_env/bin/python"
    app.path("project").chmod(0o1777)
    assert python_from("project/code").startswith("/usr")
    assert python_from("app", env={"VIRTUAL_ENV": f"{app.top}/venv"}) == app.python
    venv.create(app.path("home/venv"), symlinks=True)
    assert python_from("home").startswith("/usr")
    shutil.copy(WHYLOAD, app.path("app/whyload"))
    assert "/app/venv" in app.start("../app/whyload", "os").stdout


def test_of_several_pythons_one_is_named_or_asked_for(app):
    venv.create(app.path("app/.venv"), symlinks=True)
    done = app.start(WHYLOAD, "../app")
    assert done.returncode == 0 and "using" in done.stderr and "app/venv/bin/python" in done.stderr
    done = app.start(WHYLOAD, "check", "../app", env={"WHYLOAD_WINDOW": "1"}, input="7\n2\n")
    assert done.stderr.count("Which one") == 2 and "app/venv" in done.stdout


@pytest.mark.parametrize(("answer", "status"), [("y", 0), ("n", 1)])
def test_a_double_click_checks_asks_fixes_reports_and_waits(app, answer, status):
    app.write(f"{NODES}/maps/__init__.py", "import geo\n")
    shutil.copy(WHYLOAD, app.path("app/whyload"))
    before = app.contents()
    done = app.start("sh", "-c", "cd ../app; ./whyload", env={"WHYLOAD_WINDOW": "1"}, input=f"{answer}\n\n")
    assert done.returncode == status and done.stdout.endswith("Press Enter to close this window.\n"), done.stdout
    assert app.start(app.python, "-c", "import geo").returncode == status and "./whyload " in done.stdout
    report = app.path("app/whyload-report.txt").read_text()
    assert report.count("library-off-path") == 1 + status and f"{app.top}/home" not in report
    app.path("app/whyload-report.txt").unlink()
    assert app.start(WHYLOAD, "undo", "../app").returncode == 0 and app.contents() == before


def test_the_window_stays_open_after_a_refusal(app):
    done = app.start(WHYLOAD, env={"WHYLOAD_WINDOW": "1", "PATH": "/nowhere"})
    assert done.returncode == 2 and "found no Python" in done.stderr and "Press Enter" in done.stdout
