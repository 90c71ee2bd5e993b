"""In a uv project the manifest and the lock file change with the environment. tests/real has Poetry and pixi."""

import pytest
import tomllib
from machine import library_bytes
from projects import UvProject
from served import served


@pytest.fixture
def project(tmp_path):
    project = UvProject(tmp_path)
    with served(project.index) as server:
        project.address = server.address
        yield project


@pytest.mark.parametrize("packaged", [False, True])
def test_a_fix_outlasts_uv_run_and_undo_restores_every_byte(project, packaged):
    """uv builds a packaged project again once its manifest has changed."""
    project.write("home/src/study/__init__.py", "")
    backend = '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'
    project.create(project.address, more=backend * packaged)
    project.fix_outlasts_run_and_undo_restores_all()


def test_a_package_that_moved_behind_the_lock_file_moves_back_and_the_manifest_stays(project):
    project.offer("strict 1", {"strict.py": "from toolkit import fetch\n"}, ["toolkit==2"])
    project.create(project.address, ["strict"])
    project.put("toolkit==3")
    before, done = (project.manifest.read_text(), project.lock.read_text()), project.fix("strict")
    assert done.returncode == 0 and project.imports("strict"), done.stdout + done.stderr
    assert (project.manifest.read_text(), project.lock.read_text()) == before


def test_another_index_is_written_into_the_manifest_for_its_own_packages_alone(project):
    (folder := project.path("theirs")).mkdir()
    project.offer("kernels 1+cu128", requires=["toolkit"], folder=folder)
    project.offer("toolkit 9", folder=folder)
    project.offer("geo 1", {"geo/__init__.py": ""})
    project.create(project.address, ["geo"])
    with served(folder) as other:
        need = f"{{at: first-use, import: kernels, install: kernels==1+cu128, index: '{other.address}/cu128'}}"
        project.write("data/geo.yaml", f"format: 1\ntitle: Geo\nloads:\n  - {need}\n")
        done = project.fix("geo", "--gpu", "A100", "--driver", "570.86", env={"WHYLOAD_DATA": f"{project.top}/data"})
        said = project.runs("import kernels, toolkit; print(kernels.VERSION, toolkit.VERSION)").stdout
        assert said == "1+cu128 3\n" and not [path for path in other.asked if "toolkit" in path], done.stdout


def test_undo_is_refused_once_the_manifest_has_changed(project):
    project.create(project.address)
    assert project.fix("app").returncode == 0
    project.manifest.write_text(project.manifest.read_text() + "# later\n")
    before, done = project.contents(), project.whyload("undo")
    assert done.returncode == 2 and "pyproject.toml has changed since the fix" in done.stderr
    assert project.contents() == before


SETTINGS = {
    "no table": "",
    "a table": "[tool.uv]  # theirs\r\npackage = false\r\n",
    "a list": '[tool.uv]\noverride-dependencies = [  # theirs\n  "toolkit<9",\n]\n',
}


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_a_twin_that_a_dependency_requires_is_overridden(project, settings):
    for name in "onnxruntime", "onnxruntime-gpu":
        files = {
            "onnxruntime/__init__.py": f"import onnxruntime.capi.state\nBUILD = {name!r}\n",
            "onnxruntime/capi/state.so": library_bytes("state.so", {}) + name.encode(),
            "onnxruntime/capi/build_and_package_info.py": f"package_name = {name!r}\n",
        }
        for part in ("cuda", "shared") if name.endswith("gpu") else ():
            library = f"libonnxruntime_providers_{part}.so"
            files[f"onnxruntime/capi/{library}"] = library_bytes(library, {})
        project.offer(f"{name} 1.22.0", files)
    project.offer("speech 1", requires=["onnxruntime"])
    project.create(project.address, ["speech", "onnxruntime-gpu"], settings)
    project.put("--reinstall", "onnxruntime")
    before, done = project.contents(), project.fix("onnxruntime")
    assert project.runs("import onnxruntime; print(onnxruntime.BUILD)").stdout == "onnxruntime-gpu\n", done.stdout
    text = project.manifest.read_text()
    assert "you have edited" not in done.stdout
    assert "onnxruntime; sys_platform == 'never'" in tomllib.loads(text)["tool"]["uv"]["override-dependencies"]
    assert text.count("# theirs") == settings.count("# theirs")
    assert project.report("undo")["ok"] and project.contents() == before
