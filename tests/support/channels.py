"""A machine whose conda channel is a folder of small packages, for the real micromamba."""

import hashlib
import io
import json
import os
import shutil
import tarfile

from wheels import Shop

MICROMAMBA = shutil.which("micromamba")


def add_conda_package(channel, site, title, files=None, depends=()):
    """By default it holds one module, which knows its version. `site` is site-packages, below the environment."""
    name, version = title.split()
    info = f"{name}-{version}.dist-info"
    files = dict({f"{name}.py": f"VERSION = {version!r}\n"} if files is None else files)
    headers = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {spec}" for spec in depends)]
    files |= {f"{info}/METADATA": "\n".join(["Metadata-Version: 2.1", *headers, ""]), f"{info}/INSTALLER": "conda\n"}
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in files)
    members = {f"{site}/{path}": data.encode() if isinstance(data, str) else data for path, data in files.items()}
    paths = [
        {"_path": path, "path_type": "hardlink", "sha256": hashlib.sha256(data).hexdigest(), "size_in_bytes": len(data)}
        for path, data in members.items()
    ]
    entry = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": [*depends]}
    entry |= {"subdir": "noarch", "noarch": "generic"}
    members["info/files"] = "\n".join(members).encode()
    members["info/index.json"] = json.dumps(entry).encode()
    members["info/paths.json"] = json.dumps({"paths_version": 1, "paths": paths}).encode()
    package = channel / f"noarch/{name}-{version}-0.tar.bz2"
    for subdir in "noarch", "linux-64", "linux-aarch64":
        if not (channel / subdir).exists():
            (channel / subdir).mkdir(parents=True)
            (channel / subdir / "repodata.json").write_text(json.dumps({"info": {"subdir": subdir}, "packages": {}}))
    with tarfile.open(package, "w:bz2") as archive:
        for path, data in members.items():
            member = tarfile.TarInfo(path)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    data, listing = package.read_bytes(), json.loads(package.with_name("repodata.json").read_text())
    sums = {kind: hashlib.new(kind, data).hexdigest() for kind in ("md5", "sha256")}
    listing["packages"][package.name] = entry | sums | {"size": len(data)}
    package.with_name("repodata.json").write_text(json.dumps(listing))


class CondaShop(Shop):
    """The venv is a conda environment too, and uv installs its wheels."""

    def __init__(self, top, program=MICROMAMBA):
        super().__init__(top)
        self.program, self.channel = program, top / "channels/conda-forge"
        self.env.update(
            CONDA_EXE=os.fspath(program), MAMBA_ROOT_PREFIX=f"{top}/cache", CONDA_PKGS_DIRS=f"{top}/cache/pkgs"
        )
        self.write("home/.condarc", f"channel_alias: {self.channel.parent.as_uri()}\nchannels: [conda-forge]\n")

    def publish(self, title, files=None, depends=()):
        add_conda_package(self.channel, self.site.relative_to(self.path("venv")), title, files, depends)

    def conda_put(self, *specs):
        self.write("venv/conda-meta/history", "")
        done = self.start(self.program, "install", "-y", "--no-deps", "-p", self.path("venv"), *specs)
        assert done.returncode == 0, done.stdout + done.stderr
        self.write("venv/conda-meta/history", "")  # so that this request holds no version in place
