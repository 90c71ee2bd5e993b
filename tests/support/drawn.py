"""The packages of tests/real/drawn.txt, each in an environment of its own."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from environments import BUDGET, CACHE, base_python, conda_create, make_room, run


@dataclass(frozen=True)
class Drawn:
    half: str
    source: str
    name: str
    version: str = ""
    module: str = ""
    python: str = "3.12"

    @property
    def prefix(self):
        return CACHE / "drawn" / f"{self.source}-{self.name}"

    def install(self):
        stamp, wanted = self.prefix / "installed", self.name + (f"=={self.version}" if self.version else "")
        if stamp.exists():
            return self.prefix
        shutil.rmtree(self.prefix, ignore_errors=True)
        if self.source == "conda":
            conda_create(self.prefix, [f"python={self.python}", wanted])
        else:
            uv = {"UV_PYTHON_DOWNLOADS": "never", "VIRTUAL_ENV": str(self.prefix)}
            run("uv", "venv", "-q", "--python", base_python(self.python), self.prefix, **uv)
            run("uv", "pip", "install", "-q", "--only-binary", ":all:", wanted, **uv)
        stamp.touch()
        return self.prefix

    def make_way(self):
        """All of them together take 30 GB."""
        if BUDGET < 60 * 10**9:
            shutil.rmtree(self.prefix)
            make_room()


def drawn(half):
    lines = (Path(__file__).parents[1] / "real/drawn.txt").read_text().splitlines()
    return [Drawn(*line.split()) for line in lines if line.split()[0] == half]
