"""The first fix removes the cause, and its command suits the system and the installer."""

import json

import pytest
from machine import Machine
from scenario_data import machine_for
from wheels import Shop


def fixes(machine, *words):
    return machine.report("check", *words)["findings"][0]["fixes"]


def lacking(top, release, *libraries, debian=None):
    machine = Machine(top, rooted=True)
    machine.add("site/geo.so", {"needs": list(libraries)})
    machine.write("etc/os-release", release)
    if debian:
        machine.write("etc/debian_version", debian + "\n")
    return machine


APT = "apt-get update && apt-get install -y "


@pytest.mark.parametrize(
    "release, debian, command",
    [
        ("ID=debian", "12.8", APT + "libgl1 libglib2.0-0"),
        ("ID=debian", "13.1", APT + "libgl1 libglib2.0-0t64"),
        ("ID=ubuntu", "bookworm/sid", APT + "libgl1 libglib2.0-0"),
        ('ID="rocky"\nID_LIKE="rhel centos"', None, "dnf install -y 'libGL.so.1()(64bit)' 'libglib-2.0.so.0()(64bit)'"),
        ("ID=opensuse-leap\nID_LIKE=suse", None, "zypper install -y 'libGL.so.1()(64bit)' 'libglib-2.0.so.0()(64bit)'"),
        ("ID=alpine", None, "apk add so:libGL.so.1 so:libglib-2.0.so.0"),
        ("ID=arch", None, "pacman -Fy libGL.so.1"),
    ],
)
def test_one_line_for_all_that_a_system_lacks(tmp_path, release, debian, command):
    machine = lacking(tmp_path, release, "libGL.so.1", "libglib-2.0.so.0", debian=debian)
    assert fixes(machine, "geo")[0]["command"] == command


@pytest.mark.parametrize("library, debian", [("libzork.so.1", "12.8"), ("libavutil.so.57", "bookworm/sid")])
def test_a_package_that_is_not_known_is_searched_for(tmp_path, library, debian):
    command = fixes(lacking(tmp_path, "ID=debian", library, debian=debian), "geo")[0]["command"]
    assert command.endswith(f"apt-file search {library}")


def test_the_way_without_root_comes_first(tmp_path):
    machine = lacking(tmp_path, "ID=debian", "libsndfile.so.1", debian="12.8")
    for program in "sudo", "micromamba":
        machine.write(f"usr/bin/{program}", "").chmod(0o755)
    first, second = fixes(machine, "geo")
    assert first["command"].startswith("micromamba create -p /venv-libraries -c conda-forge libsndfile\nwhyload fix")
    assert second["command"].startswith("sudo apt-get") and second["needs_root"] and not first["needs_root"]


def test_a_wheel_that_needs_no_desktop(tmp_path):
    machine = lacking(tmp_path, "ID=debian", debian="12.8")
    machine.build(
        {"files": {"site/cv2/__init__.py": "from . import cv2", "site/cv2/cv2.so": {"needs": ["libGL.so.1"]}}}
    )
    machine.add_package("opencv-python 4.10.0.84", {"owns": ["cv2"]})
    removal, installation = fixes(machine, "cv2")[0]["command"].splitlines()
    assert removal.endswith("uninstall -y opencv-python") and installation.endswith("opencv-python-headless==4.10.0.84")


def test_any_of_several_versions(tmp_path):
    machine = lacking(tmp_path, "ID=debian", debian="12.8")
    for build, number in (7, 59), (6, 58), (5, 57):
        machine.add(f"site/film/libfilm{build}.so", {"needs": [f"libavutil.so.{number}"]})
    machine.write("site/film/__init__.py", "")
    machine.add_package("film 1", {})
    (finding,) = machine.report("check", "film")["findings"]
    assert "FFmpeg" in finding["message"] and "libavutil.so.57, libavutil.so.58, libavutil.so.59" in json.dumps(finding)
    assert finding["fixes"][0]["command"] == APT + "libavutil57"


def test_a_stale_cache(tmp_path):
    machine = lacking(tmp_path, "ID=debian", "libzork.so.1")
    machine.build({"files": {"etc/ld.so.conf": "/srv/zork\n", "srv/zork/libzork.so.1": {}}})
    assert fixes(machine, "geo")[0]["command"] == "ldconfig"


def test_the_import_that_must_come_first(tmp_path):
    files = {
        "site/base/__init__.py": "from . import _core",
        "site/base/_core.so": {"needs": ["libbase.so"], "rpath": "$ORIGIN/lib"},
        "site/base/lib/libbase.so": {},
        "site/plugin.so": {"needs": ["libbase.so"]},
    }
    machine = Machine(tmp_path).build({"files": files, "packages": {"base 1": {}}})
    assert machine.really_load(["plugin"]).returncode and not machine.really_load(["base", "plugin"]).returncode
    assert "`import base` first" in fixes(machine, "plugin")[0]["summary"]


def test_the_variable_that_makes_the_wrong_copy_win_comes_before_a_pin(tmp_path):
    machine = machine_for(tmp_path, "a-cluster-module-set-it")
    assert [fix["command"].split()[0] for fix in fixes(machine, "geo")] == ["unset", "whyload"]


def test_a_part_of_python_is_not_asked_of_pip(tmp_path):
    machine = lacking(tmp_path, "ID=debian", debian="12.8")
    machine.write("site/table.py", "import _zstd")
    assert fixes(machine, "table")[0]["command"] == APT + "libzstd-dev"


def paste(shop, *words):
    command = fixes(shop, *words)[0]["command"]
    done = shop.start("bash", "-ec", command)
    assert done.returncode == 0, command + done.stderr


def test_a_package_gets_what_it_lacks_though_another_python_has_it(tmp_path):
    shop = Shop(tmp_path)
    shop.write("home/.virtualenvs/old/lib/python3.9/site-packages/setuptools/__init__.py", "")
    shop.have("app 1", {"app.py": "import setuptools"})
    shop.offer("setuptools 70")
    paste(shop, "app")
    assert shop.imports("app")


def test_a_requirement_that_is_not_named_like_its_module(tmp_path):
    shop = Shop(tmp_path)
    shop.have("app 1", {"app.py": "import helper"}, ["py-assistant>=2"])
    shop.offer("py-assistant 2", {"helper.py": ""})
    paste(shop, "app")
    assert shop.imports("app")


def test_a_venv_with_neither_pip_nor_uv(tmp_path):
    shop = Shop(tmp_path)
    shop.lacking()
    shop.write("venv/pyvenv.cfg", shop.path("venv/pyvenv.cfg").read_text().replace("uv = 0.1\n", ""))
    shop.env["PATH"] = "/usr/bin:/bin"
    paste(shop, "app")
    assert shop.imports("app")


def test_conda_is_asked_for_the_owner_from_its_own_channel(tmp_path):
    machine = Machine(tmp_path).build({"files": {"site/zip/__init__.py": "from . import _c", "site/zip/_c.so": {}}})
    machine.add_package("zip 3", {})
    machine.write("site/zip-3.dist-info/INSTALLER", "conda\n")
    files = [str(path.relative_to(tmp_path / "venv")) for path in machine.site.rglob("*") if path.is_file()]
    machine.write("venv/conda-meta/python-zip-3-h0_0.json", json.dumps({"channel": "lab/linux-64", "files": files}))
    machine.write("venv/conda-meta/zip-0.8-h0_0.json", json.dumps({"channel": "conda-forge", "files": []}))
    machine.path("site/zip/_c.so").unlink()
    assert fixes(machine, "zip")[0]["command"].endswith("-c lab --force-reinstall python-zip=3=h0_0")


def test_a_wheel_is_asked_for_as_the_framework_pins_it_through_another_package(tmp_path):
    machine = machine_for(tmp_path, "a-wheel-was-never-installed")
    machine.add_package("torch 2.5.1+cu124", {"requires": ["cuda-toolkit[cudart]==12.4.1"]})
    assert "'cuda-toolkit[cudart]==12.4.1'" in fixes(machine, "torch")[0]["command"]


def test_a_limit_that_a_framework_does_not_declare_is_in_its_command(tmp_path):
    done = Machine(tmp_path).whyload("advise", "tensorflow", "--gpu", "A100", "--driver", "580.65.06")
    assert "'numpy<2.6'" in done.stdout
