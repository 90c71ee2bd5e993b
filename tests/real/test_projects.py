"""`fix` and `undo` in projects of the real Poetry and pixi. WHYLOAD_INSTALLERS names directories that hold those."""

import os

import pytest
from channels import add_conda_package
from environments import CACHE, environment
from projects import HEAD, Project
from served import served


def tools():
    return f"{os.environ.get('WHYLOAD_INSTALLERS') or environment('installers') / 'bin'}:/usr/bin:/bin"


class Poetry(Project):
    tool = "poetry"

    def create(self, address):
        source = f'[[tool.poetry.source]]\nname = "ours"\nurl = "{address}/simple"\n'
        self.manifest.write_text(f'{HEAD}dependencies = ["app"]\n[tool.poetry]\npackage-mode = false\n{source}')
        self.env.update(POETRY_VIRTUALENVS_IN_PROJECT="1")
        return self.start("poetry", "install")


class Pixi(Project):
    tool, manifest_name, environment = "pixi", "pixi.toml", ".pixi/envs/default"

    def create(self, address, wanted='[pypi-dependencies]\napp = "*"\n'):
        site, channel = "lib/python3.12/site-packages", self.top / "channel"
        for version in 1, 2, 3:
            add_conda_package(channel, site, f"zkit {version}", {"zkit.py": "fetch = 1\n" * (version < 3)})
        add_conda_package(channel, site, "ztool 1", {"ztool.py": "from zkit import fetch\n"}, ["zkit"])
        self.write("mapping.json", "{}")
        self.manifest.write_text(
            f'[workspace]  # ours\nchannels = ["{channel.as_uri()}", "conda-forge"]\nplatforms = ["linux-64"]\n'
            f'conda-pypi-map = {{ conda-forge = "{self.top}/mapping.json", "{channel.as_uri()}" = "{self.top}/mapping.json" }}\n'
            f'[pypi-options]\nindex-url = "{address}/simple"\n[dependencies]\npython = "3.12.*"\n{wanted}'
        )
        self.env.update({name: value for name, value in os.environ.items() if "SSL" in name or "proxy" in name.lower()})
        self.env.update(PIXI_CACHE_DIR=str(CACHE / "pixi"))
        return self.start("pixi", "install")


def test_poetrys_environment_outside_the_project_is_changed_only_from_that_project(tmp_path):
    project = Poetry(tmp_path)
    project.env["PATH"] = tools()
    project.manifest.write_text(f"{HEAD}[tool.poetry]\npackage-mode = false\n")
    assert project.start("poetry", "install").returncode == 0
    (project.python,) = tmp_path.glob("home/.cache/pypoetry/virtualenvs/*/bin/python")
    project.write("home/train.py", "import yaml\n")
    assert "poetry add" in project.whyload("train.py").stdout
    project.write("other/poetry.lock", "")
    done = project.whyload("install", "--yes", "--cwd", tmp_path / "other", "app")
    assert done.returncode and "belongs to a Poetry project" in " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize(
    ("kind", "options", "target"),
    [(Poetry, {}, "app"), (Pixi, {}, "app"), (Pixi, {"wanted": 'ztool = "*"\n'}, "ztool")],
    ids=["poetry", "pixi-wheel", "pixi-conda"],
)
def test_a_fix_outlasts_the_projects_run_and_undo_restores_every_byte(tmp_path, kind, options, target):
    project = kind(tmp_path)
    project.env["PATH"] = tools()
    with served(project.index) as server:
        done = project.create(server.address, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        project.fix_outlasts_run_and_undo_restores_all(target)
