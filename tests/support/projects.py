"""What `fix`, `install` and `undo` must do in a project, whichever tool it has."""

import shutil
import sys

from wheels import Shop

HEAD = '[project]\nname = "study"  # ours\nversion = "1"\nrequires-python = ">=3.9"\n'


class Project(Shop):
    """`app` needs a name that `toolkit` dropped in version 3."""

    manifest_name, environment = "pyproject.toml", ".venv"

    def __init__(self, top):
        super().__init__(top)
        shutil.rmtree(self.path("venv"))
        self.path("home/.config/uv/uv.toml").unlink()
        for name in "PIP_NO_INDEX", "PIP_FIND_LINKS":
            del self.env[name]
        self.folder = top / "home"
        self.manifest, self.lock = self.folder / self.manifest_name, self.folder / f"{self.tool}.lock"
        self.python = str(self.folder / self.environment / "bin/python")
        self.path("venv").symlink_to(self.folder / self.environment)
        for version in 1, 2, 3:
            self.offer(f"toolkit {version}", {"toolkit.py": f"VERSION = '{version}'\n" + "fetch = 1\n" * (version < 3)})
        self.offer("app 1", {"app.py": "from toolkit import fetch\n"}, ["toolkit"])

    def runs(self, code):
        return self.start(self.tool, "run", "python", "-c", code)

    def contents(self):
        paths = [path for path in (self.folder / self.environment).rglob("*") if path.name != ".lock"]
        files = [path for path in [*paths, self.manifest, self.lock] if "__pycache__" not in path.parts]
        return {p: p.readlink() if p.is_symlink() else p.is_dir() or p.read_bytes() for p in files}

    def fix_outlasts_run_and_undo_restores_all(self, target="app"):
        assert "cannot import name 'fetch'" in self.runs(f"import {target}").stderr
        before, dry = self.contents(), self.fix(target, "--dry-run")
        assert f"{self.tool} add" in dry.stdout and self.contents() == before, dry.stdout + dry.stderr
        done = self.fix(target)
        assert done.returncode == 0, done.stdout + done.stderr
        assert self.runs(f"import {target}").returncode == 0 and "# ours" in self.manifest.read_text()
        assert self.lock.read_bytes() != before[self.lock]
        self.index.rename(self.top / "gone")
        report, after = self.report("undo"), self.contents()
        assert report["ok"] and [path for path in before | after if before.get(path) != after.get(path)] == []


class UvProject(Project):
    tool = "uv"

    def create(self, address, dependencies=("app",), more=""):
        index = f'[[tool.uv.index]]\nurl = "{address}/simple"\ndefault = true\n'
        self.manifest.write_text(f"{HEAD}dependencies = {list(dependencies)}\n{more}{index}")
        done = self.start("uv", "sync", "--python", sys.executable)
        assert done.returncode == 0, done.stderr
