"""What each parser is fuzzed with: a small machine, the roles that an input plays there, seeds and a dictionary."""

import gzip
import io
import json
import re
import struct
import subprocess
import tarfile
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from batch_files import CASES, lay_out
from fatbins import container
from images import layer
from layouts import shared_object
from machine import CHECKOUT, SERIES, library_bytes, offload_bundle
from scenario_data import TABLES, machine_for
from windows_and_macos import Mac, Windows, macho_file, macho_slice, pe_file

SITE = f"/venv/lib/{SERIES}/site-packages"
VENV = "--python /venv/bin/python --cwd /home --env HOME=/home"
MAC = "/Library/Frameworks/Python.framework/Versions/3.11"


@dataclass
class Target:
    seeds: list
    roles: list = field(default_factory=list)  # "FILE ARGUMENTS...", as play_role in fuzz.c reads them
    sources: str = ""  # whose string literals make the dictionary
    size: int = 4096

    def dictionary(self):
        code = "".join(path.read_text() for pattern in self.sources.split() for path in sorted(CHECKOUT.glob(pattern)))
        literals = re.findall(r'"((?:[^"\\\n]|\\.)*)"', re.sub(r"#include.*|'\\?.'", "", code))
        return sorted({word for text in literals for word in text.split() if len(word) < 60 and "\\" not in word})


def in_every_role(seeds, roles, **options):
    return Target([seed + bytes([role]) for seed in seeds for role in range(len(roles))], roles, **options)


def scenario_texts(*endings):
    files = [item for table in TABLES.values() for item in table.get("files", {}).items()]
    return sorted({text.encode() for name, text in files if name.endswith(endings) and isinstance(text, str)})


def small_library(soname, needs=(), defines=(), uses=(), version=None, wanted=None):
    return shared_object(soname, needs, {29: ["$ORIGIN/$LIB", "${PLATFORM}"]}, defines, uses, version, wanted)


def linux(root):
    """torch on a machine with a GPU, and a chain of three libraries."""
    machine = machine_for(root, "healthy-torch")
    machine.write("usr/lib/libuser.so", small_library("libuser.so", ["liba.so"], [], ["a"], None, ("liba.so", "V1")))
    machine.write("usr/lib/liba.so", small_library("liba.so", ["libb.so"], ["a"], [], "V1"))
    machine.write("usr/lib/libb.so", small_library("libb.so", [], ["b"], [], "V1"))
    machine.add("site/broken.so", {"needs": ["libgone.so.1"]})
    machine.add("site/ext.so", {})
    machine.write("etc/ld.so.cache", "")
    return machine


def elf(root):
    linux(root)
    compact = ["-s", "-nostdlib", "-Wl,-z,noseparate-code,-z,max-page-size=4096,-z,norelro"]
    tls = '__thread int t __attribute__((tls_model("initial-exec"))); int f(void) { return t; }'
    libraries = {
        "liba.so": {"versions": {"V1": ["a"], "V2": ["c"]}, "wants": {"libb.so": {"V1": ["b"]}}, "flags": compact},
        "libc.so": {"source": tls, "uses": ["_ZN3c104cuda9SetDeviceEi"], "flags": [*compact, "-Wl,--hash-style=sysv"]},
        "libd.so": {"code": ["sm_50", "compute_90"], "flags": [*compact, "-Wl,-z,x86-64-v2,-z,now,-f,libb.so"]},
        "ext.so": {"strings": ["torch._C", "broken"], "uses": ["PyImport_ImportModule"], "flags": compact},
    }
    roles = [
        "/usr/lib/liba.so check /usr/lib/libuser.so -v",
        "/usr/lib/liba.so tree /usr/lib/liba.so",
        "/usr/lib/liba.so check /usr/lib/liba.so --json",
        f"{SITE}/ext.so check ext -v {VENV}",
        f"{SITE}/torch/lib/libtorch_cuda.so check torch --markdown {VENV}",
    ]
    return in_every_role([library_bytes(*item) for item in libraries.items()], roles, size=8192)


def pe(root):
    machine = Windows(root)
    machine.package(needs={"a.dll": ["a", "f"]})
    machine.write("pkg/a.dll", pe_file(["a", "f"]))
    machine.write("pkg/b.dll", pe_file(["b"]))
    options = {"needs": {"b.dll": ["b"]}, "delayed": {"cudart64_12.dll": ["c"]}, "version": "1.2.3.4"}
    seeds = [
        pe_file(["a", "f=b.b", "g=b.#1", "PyInit_ext"], **options),
        pe_file(needs={"python310.dll": ["x"]}, program=True),
    ]
    files = [f"{machine.site}/pkg/a.dll", f"{machine.site}/pkg/ext.pyd", "/Python/python310.dll", "/Python/python.exe"]
    return in_every_role(seeds, [f"{file} check pkg -v --python /Python/python.exe" for file in files])


def with_command(image, code, *tables):
    """Adds a load command that gives the offset and size of each table."""
    count, size = struct.unpack_from("<2I", image, 16)
    places, end = [], len(image)
    for table in tables:
        places += [end, len(table)]
        end += len(table)
    command = struct.pack(f"<{2 + len(places)}I", code, 8 + 4 * len(places), *places)
    image = bytearray(image + b"".join(tables))
    image[32 + size : 32 + size + len(command)] = command
    struct.pack_into("<2I", image, 16, count + 1, size + len(command))
    return bytes(image)


def macho(root):
    machine = Mac(root)
    machine.package(needs=["/a"], uses=[("a", 1)])
    machine.library("/a", exports=["a"])
    machine.library("/b", exports=["b"])
    options = {"name": "/a", "needs": ["@rpath/b"], "weak": ["/w"], "passes_on": ["/b"], "rpaths": ["@loader_path"]}
    thin = macho_slice(exports=["a", "PyInit_ext"], uses=[("b", 1), ("c", 0)], **options)
    binds, trie = b"\x11\x40_b\0\x51\x71\x80\x01\x90\x20\x02\x41_w\0\xb1\0", b"\0\2_a\0\x0a_r\0\x0e\2\0\1\0\3\x08\1\0\0"
    fixups = struct.pack("<8I", 0, 0, 28, 32, 1, 1, 0, 1 << 9 | 1) + b"\0_b\0"
    seeds = [
        thin,
        with_command(thin, 0x80000022, b"", binds, b"", binds, trie),
        with_command(with_command(thin, 0x80000034, fixups), 0x80000033, trie),
        macho_file("x86_64 arm64", exports=["a"], **options),
    ]
    files = ["/a", f"{machine.site}/pkg/ext.so", f"{MAC}/Python", machine.python]
    return in_every_role(seeds, [f"{file} check pkg -v --python {machine.python}" for file in files], size=16384)


def fatbin(root):
    seeds = [
        container("75 empty", toolkit, packing) + container("50 86 90a ptx90", toolkit, packing)
        for toolkit in (124, 130)
        for packing in (None, "lz4", "zstd")
    ]
    return Target([*seeds, bytes(8).join(seeds[:2])], size=32768)


def bundle(root):
    seeds = [offload_bundle(["gfx90a:xnack-", "gfx1100"], version) for version in range(4)]
    return Target([*seeds, bytes(8).join(seeds)])


def cython(root):
    text = b"some words__main____name____test__os.pathzlib..."
    letters = b"".join(b"\xff" + text[at : at + 8] for at in range(0, len(text), 8))
    return Target([text, b"\0" + letters + b"\0" + b"\x01\x05\x80\x01\x80\x80\x01"])


def cache(root):
    linux(root)
    strings = b"liba.so\0/usr/lib/liba.so\0x86-64-v2\0\0"
    entries = b"".join(struct.pack("<4IQ", 0x303, 96, 104, 0, hwcaps) for hwcaps in (1 << 62, 0))
    new = b"glibc-ld.so.cache1.1" + struct.pack("<2IB3xI12x", 2, len(strings), 2, 132) + entries + strings
    new += struct.pack("<7I", 0xEAA42174, 1, 1, 0, 156, 4, 121)
    old = b"ld.so-1.7.0\0" + struct.pack("<4I", 1, 0x303, 0, 8)
    roles = ["/etc/ld.so.cache check /usr/lib/libuser.so", "/etc/ld.so.cache why liba /usr/lib/libuser.so"]
    roles.append(f"/etc/ld.so.cache check broken {VENV}")
    return in_every_role([new, old + strings, old + bytes(4) + new], roles)


def symbol(root):
    strings = "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
    return Target([b"_ZN3c104cuda9SetDeviceEi", f"_ZN3c106detail4failB5cxx11EPKcS2_jRK{strings}".encode()], size=3000)


def requirement(root):
    lines = [
        b"1!2.0rc1.post2.dev3+cu12.1\nTorch_x[a,b] (>=1.0,!=2.*,~=2.0.1,<3a1,>1-1,===2)",
        b"2.0\na @ https://h/a.whl;1 ; (os_name != 'nt' or 'x' not in extra) and python_version<=\"3.9\"",
    ]
    return Target(lines, size=512)


def access(root):
    posix = struct.pack("<I2HI2HI", 2, 2, 6, 1000, 8, 4, 100)
    alias = struct.pack("<3I", 0x8000001B, 12, 3) + "a\0b\0c\0".encode("utf-16-le")
    return Target([posix, struct.pack(">5I8s", 1, 0, 0, 6, 6, b"OWNER@"), alias], size=256)


def privacy(root):
    seed = b"pg://a:word@h\ncannot use word in torch.cuda: A=b c==1 https://u:p@h/t/x.whl?q file:///a libx.so.1"
    return Target([seed], sources="src/launch/privacy.c", size=512)


def record(root):
    lists = sorted(CHECKOUT.glob("tests/stored/*/installation/**/list.json*"))
    return Target([path.read_bytes() for path in lists], sources="src/install/swap_list.c")


def python(root):
    linux(root)
    (root / "site").symlink_to(SITE)
    roles = [f"/home/input.py check input.py -v {VENV}", f"{SITE}/input.py check input torch {VENV}"]
    seeds = [*scenario_texts(".py"), *(path.read_bytes() for path in sorted(CHECKOUT.glob("python/embedded/*.py")))]
    seeds.append(b"import ctypes, ext\ntry:\n    import broken\nexcept ImportError:\n    ctypes.CDLL('liba.so')\n")
    seeds.append(Path(__file__).with_name("loads.txt").read_bytes())
    return in_every_role(seeds, roles, sources="src/python/scan/*.c src/python/token.c src/python/outline.c")


def archive(root):
    linux(root).write("home/input.pyz", "")
    seeds = []
    for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
        with zipfile.ZipFile(data := io.BytesIO(), "w", method) as made:
            for name in "__main__.py", "a/__init__.py", "a/b/c.py", "d.pyc":
                made.writestr(zipfile.ZipInfo(name), "import a.b.c, d, broken\n", method)
        seeds += [data.getvalue(), b"#!/venv/bin/python\n" + data.getvalue()]
    return in_every_role(seeds, [f"/home/input.pyz check input.pyz {VENV}"])


def sightings(root):
    lines = [
        "import\ta", "extension\t/a/b.so\ta.b\t2\ta\t/a/a.py\t1", "refused\t1\tno", "unimported\t1", "cffi\tx\t\t0",
        "opened", "import\tc", "absent\t2", "symbol\tx\ty\t3", "sought\tz", "variable\tA\tb", "folder\tC:", "cause\t1",
    ]  # fmt: skip
    loader = "  1:\tfile=x [0];  dynamically loaded by /y [0]\n  1:\topening file=/x [0];\n"
    return Target([(loader + "".join(f"@seen\t{line}\n" for line in lines)).encode()], sources="src/trial/[so]*.c")


def packages(root):
    """The lists that installers keep, and the files by which an editable install starts."""
    machine = linux(root)
    machine.write("site/ext-1.dist-info/INSTALLER", "conda")
    machine.write("site/ext-1.dist-info/RECORD", "ext.so,,1")
    machine.write("site/__editable__a.pth", "import __editable__a")
    machine.write("usr/conda-meta/history", "")
    files = [f"../venv/lib/{SERIES}/site-packages/ext-1.dist-info/RECORD", "lib/liba.so"]
    paths = [{"_path": "lib/liba.so", "path_type": "hardlink", "size_in_bytes": 2000}]
    seeds = [json.dumps({"depends": ["ext >=1"], "files": files, "paths_data": {"paths": paths}}).encode()]
    seeds += [
        b"MAPPING = {'a': '/home', 'b.c': 'ext.so'}",
        b"\xef\xbb\xbf/home\rimport a\n",
        b"Requires-Dist: ext[a]>2",
    ]
    places = [
        "/usr/conda-meta/ext-1-0.json",
        f"{SITE}/__editable__a.py",
        f"{SITE}/a.pth",
        f"{SITE}/ext-1.dist-info/METADATA",
    ]
    roles = [f"{place} check ext a {VENV}" for place in places]
    return in_every_role(seeds, roles, sources="src/python/conda_record.c src/python/editables.c src/python/site.c")


def package_file(root):
    """The input stands for the file of torch. Its last byte is a blank or a newline, which YAML lets through."""
    linux(root)
    (root / "data").mkdir()
    paths = [CHECKOUT / f"data/packages/{name}.yaml" for name in ("torch", "tensorflow", "onnxruntime", "triton")]
    seeds = [path.read_bytes() for path in [*paths, *sorted(CHECKOUT.glob("tests/stored/*/packages/*"))]]
    roles = [f"/data/torch.yaml {words} {VENV}" for words in ("list", "check torch -v", "check torch --compile")]
    seeds = [seed + last for seed in seeds for last in (b"\n", b" ", b"\t")]
    return Target(seeds, roles, sources="src/packages/schema.c src/packages/placeholders.c", size=8192)


def image(root):
    """Nothing is compressed, so that a change reaches the structures."""
    files = {"etc": None, "etc/a": b"a" * 5000, "l": (tarfile.SYMTYPE, "etc"), "l/b": (tarfile.LNKTYPE, "etc/a")}
    upper = layer({"etc/.wh.a": b"", "l/.wh..wh..opq": b""}).rstrip(b"\0") + bytes(512)
    settings = b'{"rootfs": {}, "config": {"Env": ["A=b"], "Entrypoint": ["env", "sh", "-c", "exec python"]}}'
    blobs = {
        "blobs/x/c": settings,
        "blobs/x/1": layer(files),
        "blobs/x/2": upper,
        "blobs/x/3": gzip.compress(upper, mtime=0),
    }
    manifest = {"config": {"digest": "x:c"}, "layers": [{"digest": f"x:{n}"} for n in (1, 2, 3)]}
    docker = {"manifest.json": b'[{"Config": "blobs/x/c", "RepoTags": ["a:1"], "Layers": ["blobs/x/1", "blobs/x/2"]}]'}
    oci = {
        "oci-layout": b"",
        "index.json": b'{"manifests": [{"digest": "x:m"}]}',
        "blobs/x/m": json.dumps(manifest).encode(),
    }
    (root / "tree/.singularity.d/env").mkdir(parents=True)
    (root / "tree/.singularity.d/env/a.sh").write_text("export A=b\n" * 500)
    (root / "tree/link").symlink_to(".singularity.d")
    options = "-quiet -no-progress -noI -noD -noF -noX -nopad -b 4096 -all-time 0 -mkfs-time 0".split()
    subprocess.run(["mksquashfs", root / "tree", root / "squashed", *options], check=True)
    squashed = (root / "squashed").read_bytes()
    header = bytes(32) + b"SIF_MAGIC".ljust(56, b"\0") + struct.pack("<2Q", 1, 104)
    part = struct.pack("<I?3I2Q", 0x4004, True, 0, 0, 0, 689, len(squashed)).ljust(201, b"\0") + struct.pack(
        "<2I", 1, 2
    )
    seeds = [
        layer(files),
        layer(blobs | docker),
        layer(blobs | oci),
        squashed,
        header + part.ljust(585, b"\0") + squashed,
    ]
    return Target(seeds, sources="src/host/container/oci.c", size=32768)


def snapshot(root):
    samples = [json.loads(path.read_text()) for path in sorted(CHECKOUT.glob("tests/stored/*/snapshot/*"))]
    root.mkdir()
    (root / "known.json").write_text(json.dumps(samples[0]))
    return Target([json.dumps(sample).encode() for sample in samples], sources="src/result/snapshot.c", size=8192)


def installer_output(root):
    seeds = [
        b"a >=1,<2.0a0|=3.* h*\n + a==1\n + b @ file:///b-1%2Bx-py3-none-any.whl\n ~ c==2 (from file:///c)\n",
        b"a 1.2\nBecause a was not found in the registry\nhint: Wheels are required for `b`\n + a==1\n",
        b'a\n[[package]]\nname = "a"\nversion = "1"\n[[package]]\nname = "b"\n',
    ]
    return Target(seeds, sources="src/install/uv.c src/install/conda_order.c src/install/project.c", size=512)


def requirements_file(root):
    text = '-r wanted.txt\n-e .\n-f "a b" # c\na>1 \\\n --hash=x\nb @ git+https://h/b\n./c-1.whl\n'
    return Target(
        [text.partition("\n")[2].encode(), text.encode("utf-16")], sources="src/install/requirements_file.c", size=512
    )


def job(root):
    linux(root)
    script = b"#!/bin/bash -l\n#SBATCH --export=A,B=c --gres=gpu:a100:1 -D /home\nset -e\n. /venv/bin/activate\n"
    steps = [b"srun -n 1 python -um ext | tee", b"conda activate e; mpirun -np 2 python -c 'import broken'", b"ml x"]
    return in_every_role(
        [script + step for step in steps], [f"/home/a.sbatch check {VENV}"], sources="src/launch/*.c", size=512
    )


def batch(root):
    lay_out(root, "", lambda place: {"python.exe": b""})
    return Target([script.encode() for script, *_ in CASES.values()], sources="src/launch/batch*.c", size=512)


def shell(root):
    machine = linux(root)
    machine.write("home/conda/envs/e/conda-meta/history", "")
    machine.write("home/conda/envs/e/etc/conda/activate.d/a.sh", "export A=$CONDA_PREFIX\n. ~/.bashrc\n")
    roles = [f"/home/.bashrc check broken --env-from terminal {VENV}", f"/home/.profile check ext {VENV}"]
    seeds = [*scenario_texts("rc", ".profile", ".sh"), b"f() { cat <<E\nE\n[[ -n ${1:+a} && ! -d ~ ]]; }\nf `a` | b"]
    seeds.append(b"conda activate e; for a in /home/*; do case $a in (a|*) . $a;; esac; done; while :; do a+=b; done")
    return in_every_role(seeds, roles, sources="src/launch/shell*.c src/diagnose/settings.c")


def log(root):
    lines = (CHECKOUT / "tests/commands/messages.jsonl").read_text(encoding="utf-8").splitlines()
    texts = [json.loads(line)["text"] for line in lines]
    seeds = [text.encode() for text in texts] + [texts[0].encode("utf-16"), json.dumps(f"\x1b[1m{texts[0]}").encode()]
    return Target(seeds, sources="src/explain/*.c", size=2048)


def settings(root):
    """The many small formats, each read only by a whole command."""
    machine = linux(root)
    machine.write("site/broken-1.0.dist-info/INSTALLER", "pip")
    machine.write("site/needy.py", "import absent")
    machine.write("site/needy-1.dist-info/RECORD", "needy.py,,13")
    machine.add("other/bin/python", {"link": f"/usr/bin/{SERIES}"})
    notebook = {"cells": [{"cell_type": "code", "source": ["%%time\n", "!pip install x\n", "import broken"]}]}
    plain = f"check broken {VENV}"
    files = [
        ("/home/a.ipynb", f"check a.ipynb {VENV}", [json.dumps(notebook).encode()]),
        (f"{SITE}/broken-1.0.dist-info/RECORD", plain, [b'broken.so,sha256=a,7\n"a"",b/libgone.so.1",,\n']),
        (f"{SITE}/needy-1.dist-info/METADATA", f"check needy {VENV}", [b"Name: x\nRequires-Dist: absent (>=1); b\n"]),
        ("/usr/conda-meta/a-1-0.json", plain, [b'{"files": ["lib/libgone.so.1", null]}']),
        (f"{SITE}/a.pth", plain, [b"../x\nimport ext; import __editable__a\n", *scenario_texts(".pth")]),
        ("/other/pyvenv.cfg", "check ext --python /other", [b"home = /usr/bin\ninclude-system-site-packages = true\n"]),
        ("/etc/ld.so.preload", plain, [b"liba.so:/usr/$LIB/libb.so # c\n"]),
        ("/etc/ld.so.conf", plain, [b"include /etc/*.conf\n/opt/lib # c\n"]),
        ("/home/.env", f"{plain} --env-from file:.env", [b'export A="b"\nLD_LIBRARY_PATH=${A:-c}:$A # d\n']),
        ("/home/a.service", f"{plain} --env-from systemd:/home/a.service", scenario_texts(".service")),
        ("/home/code/.vscode/launch.json", f"{plain} --env-from ide:code", scenario_texts("launch.json")),
        ("/home/charm/.idea/workspace.xml", f"{plain} --env-from ide:charm", scenario_texts(".xml")),
        ("/usr/share/jupyter/kernels/k/kernel.json", f"{plain} --env-from kernel:k", scenario_texts("kernel.json")),
    ]
    for path, _, _ in files:
        (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
    seeds = [seed + bytes([role]) for role, (_, _, texts) in enumerate(files) for seed in texts]
    sources = "src/launch/*.c src/python/site.c src/python/notebook.c src/python/interpreter.c"
    return Target(seeds, [f"{path} {words}" for path, words, _ in files], sources, size=1024)


FILES = (
    batch,
    elf,
    pe,
    macho,
    fatbin,
    bundle,
    cython,
    cache,
    access,
    record,
    python,
    archive,
    packages,
    shell,
    settings,
)
TARGETS = {
    make.__name__: make
    for make in (
        *FILES,
        package_file,
        image,
        snapshot,
        installer_output,
        requirements_file,
        job,
        symbol,
        requirement,
        privacy,
        sightings,
        log,
    )
}
