"""Random layouts against three real loaders, each in a root of its own with its own ld.so.cache."""

import os
import shutil
import subprocess

import pytest
from environments import CACHE, run
from judge import record
from layouts import OPENER, disagreement

LAYOUTS = int(os.environ.get("WHYLOAD_LAYOUTS", 10000))
SYSTEM = "lib/x86_64-linux-gnu"


def later_glibc():
    """Debian 13's libc6, from the same archive as this machine's own packages."""
    folder = CACHE / "glibc-2.41"
    if not (folder / "usr").exists():
        known = subprocess.run(
            ["apt-get", "indextargets", "--format", "$(REPO_URI)"], capture_output=True, text=True
        ).stdout
        (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
        archive = next(uri for uri in known.split() if "security" not in uri)
        (folder / "sources.list").write_text(
            f"deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {archive} trixie main\n"
        )
        options = [
            f"-oDir::Etc::SourceList={folder}/sources.list",
            "-oDir::Etc::SourceParts=-",
            f"-oDir::State::Lists={folder}/lists",
            f"-oDir::Cache={folder}",
        ]
        run("apt-get", "-qq", *options, "update")
        subprocess.run(["apt-get", "-qq", *options, "download", "libc6/trixie"], cwd=folder, check=True)
        run("dpkg-deb", "-x", next(folder.glob("libc6*.deb")), folder)
    return folder / "usr" / SYSTEM


@pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")
@pytest.mark.parametrize("loader", ["glibc", "glibc-2.41", "musl"])
def test_random_layouts(tmp_path, loader):
    for folder in SYSTEM, "lib64", "etc":
        (tmp_path / folder).mkdir(parents=True)
    subprocess.run(
        ["musl-gcc" if loader == "musl" else "cc", "-o", tmp_path / "opener", "-xc", "-"],
        input=OPENER,
        text=True,
        check=True,
    )
    if loader == "musl":
        shutil.copy("/lib/ld-musl-x86_64.so.1", tmp_path / "lib")
    else:
        source = later_glibc() if loader == "glibc-2.41" else f"/{SYSTEM}"
        shutil.copy(f"{source}/libc.so.6", tmp_path / SYSTEM)
        shutil.copy(f"{source}/ld-linux-x86-64.so.2", tmp_path / "lib64")
    results = [disagreement(seed, tmp_path, "/top", "/opener", cache=loader != "musl") for seed in range(LAYOUTS)]
    problems = [problem for problem, _ in results if problem]
    record(loader, f"{LAYOUTS - len(problems)} of {LAYOUTS} agree; {sum(loaded for _, loaded in results)} load")
    assert problems[:3] == []
