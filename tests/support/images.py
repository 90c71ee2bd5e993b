"""Container images, made by umoci and skopeo."""

import glob
import io
import json
import re
import subprocess
import tarfile

from machine import SCHEMA, WHYLOAD


def layer(members, **attributes):
    """A tar file from paths to bytes, to None for a folder, or to (tarfile's type, target), each with `attributes`."""
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            for attribute, value in {"mode": 0o755, **attributes}.items():
                setattr(info, attribute, value)
            if isinstance(content, bytes):
                info.size = len(content)
            else:
                info.type, info.linkname = content or (tarfile.DIRTYPE, "")
            archive.addfile(info, io.BytesIO(content) if info.size else None)
    return data.getvalue()


class Image:
    """An OCI folder with one tag, whose first layer is `root`."""

    def __init__(self, folder, root, tag="1", path="/venv/bin:/usr/bin"):
        self.folder, self.name = folder, f"{folder}:{tag}"
        if not folder.exists():
            self.umoci("init", "--layout", folder)
        self.umoci("new", "--image", self.name)
        self.umoci("insert", "--rootless", "--image", self.name, root, "/")
        self.set(f"--config.env=PATH={path}")

    def umoci(self, *words):
        subprocess.run(["umoci", *map(str, words)], check=True)

    def set(self, *settings):
        self.umoci("config", "--image", self.name, *settings)
        return self

    def add(self, members, **attributes):
        (path := self.folder.with_suffix(".layer")).write_bytes(layer(members, **attributes))
        self.umoci("raw", "add-layer", "--image", self.name, path)
        return self

    def save(self, transport, *options, tag="app:1"):
        path = self.folder.with_suffix(f".{transport}{len(options)}.tar")
        command = ["skopeo", "--insecure-policy", "copy", "-q", *options, f"oci:{self.name}"]
        subprocess.run([*command, f"{transport}:{path}:{tag}"], check=True)
        return path


def whyload(image, *words, env=None, **options):
    command = [WHYLOAD, "--root", str(image), *map(str, words)]
    return subprocess.run(command, env=env or {}, capture_output=True, text=True, timeout=600, **options)


def report(image, *words, **options):
    done = whyload(image, "--json", *words, **options)
    assert done.returncode in (0, 1), done.stderr
    SCHEMA.validate(document := json.loads(done.stdout))
    return document


def system_with(prefix, root):
    """A folder that is a system with one environment, at /venv. Its files are hard links where they can be."""
    python, copy = (prefix / "bin/python").resolve(), ["cp", "-a", "--link"]
    libraries = subprocess.check_output(["ldd", python, *python.parent.parent.glob("lib/*/lib-dynload/*")], text=True)
    files = {*re.findall(r"\s(/(?:usr/)?lib\S+) \(", libraries)}
    for name in "stdc++", "gcc_s", "pthread", "dl", "rt", "util":
        files.update(glob.glob(f"/lib/*-linux-gnu/lib{name}.so.[0-9]"))
    (root / "etc").mkdir(parents=True)
    (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n")
    subprocess.run(["cp", "-L", "--parents", *files, root], check=True)
    for source, place in (prefix, root / "venv"), (python.parent.parent, root / str(python.parent.parent)[1:]):
        place.parent.mkdir(parents=True, exist_ok=True)
        if subprocess.run([*copy, source, place], capture_output=True).returncode:
            subprocess.run([*copy[:2], "-T", source, place], check=True)
    return root
