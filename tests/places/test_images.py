"""`--root IMAGE`. tests/real/test_images.py has Apptainer itself, and a real PyTorch."""

import gzip
import hashlib
import json
import os
import pty
import random
import resource
import subprocess
import tarfile

import pytest
from images import Image, layer, report, whyload
from machine import SERIES, WHYLOAD, codes, library_bytes, refused
from scenario_data import machine_for

SITE = f"venv/lib/{SERIES}/site-packages"
RUNTIME = f"{SITE}/nvidia/cuda_runtime/lib"


@pytest.fixture
def root(tmp_path):
    return machine_for(tmp_path / "root", "no-gpu-is-no-error")


@pytest.fixture
def image(root, tmp_path):
    return Image(tmp_path / "image", root.top)


def squashed(root, *options):
    path = root.top.with_suffix(f".{len(options)}.sqsh")
    subprocess.run(["mksquashfs", root.top, path, "-quiet", "-no-progress", "-noappend", *options], check=True)
    return path


def forms(image, root):
    docker = image.save("docker-archive")
    (packed := docker.with_suffix(".gz")).write_bytes(gzip.compress(docker.read_bytes(), 1))
    zstd = image.save("oci-archive", "--dest-compress-format", "zstd", "--dest-compress-level", "1")
    return [image.folder, f"oci:{image.name}", docker, packed, zstd, squashed(root), squashed(root, "-comp", "zstd")]


def test_every_form_answers_as_the_folder_does(root, tmp_path):
    root.path(f"{RUNTIME}/libcudart.so.12").unlink()
    root.write("site/torch/données 日本.py", "")
    root.write("site/torch/__init__.py", "from torch._C import *\n")
    image, words = Image(tmp_path / "image", root.top), ("torch", "--python", "/venv", "--gpu", "A100")
    expected = report(root.top, *words, "--env", "PATH=/venv/bin:/usr/bin")
    assert codes(expected, "error") == ["library-missing"]
    for form in forms(image, root):
        answer = report(form, *words, env={"TMPDIR": str(tmp_path / "root/home")})
        assert answer["objects"] == expected["objects"] and answer["checked"] == expected["checked"]
        assert [f["message"] for f in answer["findings"]] == [f["message"] for f in expected["findings"]]
    assert not list(root.path("home").iterdir())


@pytest.mark.parametrize(
    ("members", "errors"),
    [
        ({}, []),
        ({f"{RUNTIME}/.wh.libcudart.so.12": b""}, ["library-missing"]),
        ({f"{RUNTIME}/.wh..wh..opq": b""}, ["library-missing"]),
        ({f"{RUNTIME}/libcudart.so.12": "library", f"{RUNTIME}/.wh..wh..opq": b""}, []),
        ({f"{RUNTIME}/libcudart.so.12": "library", f"{SITE}/nvidia/.wh.cuda_runtime": b""}, []),
        ({RUNTIME: None}, []),
        ({RUNTIME: b"a file"}, ["library-missing"]),
        ({"x/a": "library", f"{RUNTIME}/libcudart.so.12": (tarfile.LNKTYPE, "x/a"), "x/.wh.b": b""}, []),
        ({"x/libcudart.so.12": "library", RUNTIME: (tarfile.SYMTYPE, "/../../x")}, []),
        ({"way": (tarfile.SYMTYPE, RUNTIME), "way/libcudart.so.12": b"\x7fELF"}, ["library-unusable"]),
    ],
)
def test_layers(image, members, errors):
    library = library_bytes("libcudart.so.12", {})
    image.add({name: library if content == "library" else content for name, content in members.items()})
    assert codes(report(image.folder, "torch"), "error") == errors


def test_random_layers_agree_with_umoci(image, tmp_path):
    """Each path that `why` can name is there for whyload if and only if umoci unpacks it."""
    rng, paths = random.Random(4), [f"opt/{a}/{b}" for a in "abc" for b in ("lib", "lib64")]
    for _ in range(8):
        members = {}
        for path in rng.sample(paths, 3):
            top, name = path.rsplit("/", 1)
            members |= rng.choice(
                [
                    {top: None, path: None, f"{path}/libzork.so.1": library_bytes("libzork.so.1", {})},
                    {top: None, f"{top}/.wh.{name}": b""},
                    {top: None, f"{top}/.wh..wh..opq": b""},
                ]
            )
        image.add(members)
        image.umoci("unpack", "--rootless", "--image", image.name, bundle := tmp_path / f"bundle{_}")
        copies = json.loads(whyload(image.folder, "why", "libzork.so.1", "torch", "--json").stdout)["copies"]
        unpacked = {f"/{path.relative_to(bundle / 'rootfs')}" for path in bundle.rglob("libzork.so.1")}
        assert {copy["path"] for copy in copies} == unpacked


def test_no_member_is_written_outside(image, tmp_path):
    image.add({"../../escaped": b"x", "out": (tarfile.SYMTYPE, str(tmp_path)), "out/escaped": b"x"})
    assert report(image.folder, "torch", cwd=tmp_path / "root/home")["ok"]
    assert not list(tmp_path.rglob("escaped"))


def test_the_images_own_variables_and_entry_point(root, tmp_path):
    root.path("opt/x").mkdir(parents=True)
    root.path(RUNTIME).rename(root.path("opt/x/lib"))
    root.write("start", '#!/bin/sh\nexport LD_LIBRARY_PATH=/opt/x/lib\nexec "$@"\n').chmod(0o755)
    image = Image(tmp_path / "image", root.top)
    assert codes(report(image.folder, "torch"), "error") == ["library-off-path"]
    assert report(image.folder, "torch", "--env", "LD_LIBRARY_PATH=/opt/x/lib")["ok"]
    assert report(image.set("--config.entrypoint=/start").folder, "torch", "--strict")["ok"]
    image.set("--config.entrypoint=/venv/bin/python", "--config.env=LD_LIBRARY_PATH=/opt/x/lib")
    assert report(image.folder, "torch", "--strict")["ok"]


def test_one_of_several_must_be_chosen(image, root):
    Image(image.folder, root.top, "bad").add({f"{RUNTIME}/.wh..wh..opq": b""})
    assert refused(whyload(image.folder, "torch"), "1 and bad")
    assert report(f"{image.folder}:1", "torch")["ok"] and not report(f"{image.folder}:bad", "torch")["ok"]


def test_an_index_of_platforms(image, root):
    Image(image.folder, root.top, "other").set("--architecture=riscv64").add({f"{RUNTIME}/.wh..wh..opq": b""})
    listed = json.loads((image.folder / "index.json").read_text())["manifests"]
    inner = json.dumps({"manifests": [{"digest": "sha256:absent"}, *({"digest": m["digest"]} for m in listed)]})
    (image.folder / "blobs/sha256" / (digest := hashlib.sha256(inner.encode()).hexdigest())).write_text(inner)
    (image.folder / "index.json").write_text(json.dumps({"manifests": [{"digest": f"sha256:{digest}"}]}))
    assert report(image.folder, "torch")["ok"] and not report(f"{image.folder}:riscv64", "torch")["ok"]


NEWER = "NVIDIA_REQUIRE_CUDA=cuda>=12.8 brand=tesla,driver>=535,driver<536"


@pytest.mark.parametrize(
    ("variables", "gpu", "driver", "errors"),
    [
        ([], "A100", "550.54.14", []),
        ([NEWER], "A100", "570.26", []),
        ([NEWER], "A100", "550.54.14", ["driver-too-old"]),
        ([NEWER], "A100", "535.183.01", []),
        ([NEWER], "RTX 3090", "535.183.01", ["driver-too-old"]),
        ([NEWER, "NVIDIA_DISABLE_REQUIRE=true"], "A100", "550.54.14", []),
        (["CUDA_VERSION=12.8.1"], "A100", "550.54.14", ["driver-too-old"]),
        ([NEWER], "A100", "470.182.03", ["driver-too-old"]),
    ],
)
def test_what_the_image_requires(image, variables, gpu, driver, errors):
    image.set("--config.user=0", *(f"--config.env={variable}" for variable in variables))
    assert codes(report(image.folder, "torch", "--gpu", gpu, "--driver", driver), "error") == errors
    assert report(image.folder, "torch", "--strict")["ok"]


def test_forward_compatibility(image):
    compat = "usr/local/cuda/compat/libcuda.so"
    driver = library_bytes("libcuda.so.1", {})
    image.add({f"{compat}.550.54.15": driver, f"{compat}.1": (tarfile.SYMTYPE, "libcuda.so.550.54.15")})
    old, path = ("torch", "--driver", "470.182.03", "--gpu"), ("--env", "LD_LIBRARY_PATH=/usr/local/cuda/compat")
    assert report(image.folder, *old, "A100")["ok"] and report(image.folder, *old, "A100", *path)["ok"]
    assert codes(report(image.folder, *old, "RTX 3090"), "error") == ["driver-mismatch", "driver-too-old"]
    assert "driver-mismatch" in codes(report(image.folder, *old, "RTX 3090", *path), "error")


def test_an_import_that_links_the_driver_is_healthy_in_an_image(image):
    image.add({f"{SITE}/linked.so": library_bytes("linked.so", {"needs": ["libcuda.so.1"]})})
    assert report(image.folder, "linked", "--strict")["ok"]


def test_apptainer_lets_the_home_folder_and_variables_in(root, tmp_path):
    root.write(".singularity.d/env/10-docker.sh", 'export PATH="/venv/bin:/usr/bin"\n')
    root.write("venv/pyvenv.cfg", "home = /usr/bin\ninclude-system-site-packages = true\n")
    path, home = squashed(root), tmp_path / "home"
    (user := home / f".local/lib/{SERIES}/site-packages").mkdir(parents=True)
    (user / "mine.so").write_bytes(library_bytes("mine.so", {"needs": ["libzork.so.1"]}))
    (home / "lib").mkdir()
    (home / "lib/libzork.so.1").write_bytes(library_bytes("libzork.so.1", {}))
    env = {"HOME": str(home), "LD_LIBRARY_PATH": f"{home}/lib"}
    assert codes(report(path, "mine", env=env), "error") == ["library-off-path"]
    assert report(path, "mine", env={**env, "APPTAINERENV_LD_LIBRARY_PATH": f"{home}/lib"})["ok"]
    assert codes(report(path, "mine", env={**env, "PYTHONNOUSERSITE": "1"}), "error") == ["module-missing"]


def test_damage_is_a_clear_error(image, root, tmp_path):
    rng, damaged = random.Random(1), tmp_path / "damaged"
    for form in forms(image, root)[2:]:
        data = form.read_bytes()
        damaged.write_bytes(data[: len(data) * 2 // 3])
        assert refused(whyload(damaged, "torch"), "damaged")
        for _ in range(5):
            at = rng.randrange(len(data))
            damaged.write_bytes(data[:at] + rng.randbytes(64) + data[at + 64 :])
            done = whyload(damaged, "torch", "--python", "/venv")
            assert done.returncode in (0, 1) or refused(done, "whyload: ")
    blob = max(image.folder.glob("blobs/*/*"), key=lambda path: path.stat().st_size)
    blob.write_bytes(blob.read_bytes()[:-8] + bytes(8))
    assert refused(whyload(image.folder, "torch"), "damaged")
    blob.unlink()
    assert refused(whyload(image.folder, "torch"), "damaged")
    assert refused(whyload(__file__, "torch"), "not an image") and refused(whyload("ubuntu:22.04"), "docker save")
    assert refused(whyload(squashed(root, "-comp", "xz")), "xz")


def test_a_file_that_cannot_be_unpacked_is_not_blamed_on_the_package(root):
    root.write(
        "site/big.so", library_bytes("big.so", {}) + b"mark" + random.Random(1).randbytes(1 << 17) + bytes(1 << 18)
    )
    path = squashed(root, "-b", "1M", "-no-fragments")
    data = path.read_bytes()
    at = data.index(random.Random(1).randbytes(1 << 17)[-4000:-3990])
    path.write_bytes(data[:at] + bytes(8) + data[at + 8 :])
    assert refused(whyload(path, "big", "--python", "/venv"), "cannot be unpacked")


def test_limits(tmp_path):
    huge = tarfile.TarInfo("etc/huge")
    huge.size = 300 << 30
    for data, words in (gzip.compress(huge.tobuf() + bytes(4096)), "256 GB"), (layer({"a/" * 300: None}), "256 levels"):
        (tmp_path / "image").write_bytes(data)
        assert refused(whyload(tmp_path / "image"), words)


def test_progress_only_on_a_terminal(tmp_path):
    (tmp_path / "image").write_bytes(gzip.compress(layer({"etc/big": bytes(70 << 20)}), 0))
    ours, theirs = pty.openpty()
    subprocess.run(
        [WHYLOAD, "--root", tmp_path / "image", "list"], stderr=theirs, stdout=subprocess.DEVNULL, check=True
    )
    assert b"50%" in os.read(ours, 1 << 16) and not whyload(tmp_path / "image", "list").stderr


def test_a_layer_must_match_its_digest(image, tmp_path):
    image.add({f"{RUNTIME}/.wh.libcudart.so.12": b"", "notes": b"a long remark"})
    docker, changed = image.save("docker-archive"), tmp_path / "changed.tar"
    changed.write_bytes(docker.read_bytes().replace(b"a long remark", b"a LONG remark"))
    assert not report(docker, "torch")["ok"] and refused(whyload(changed, "torch"), "layer 2 does not match")
    changed.write_bytes(docker.read_bytes().replace(b"PATH=/venv", b"PATH=/vent"))
    assert refused(whyload(changed, "torch"), "digest")
    small = [path for path in image.folder.glob("blobs/*/*") if path.read_bytes().startswith(b"\x1f\x8b")]
    min(small, key=lambda path: path.stat().st_size).write_bytes(b"")
    assert refused(whyload(image.folder, "torch"), "layer 2 does not match")
    changed.write_bytes(layer({"etc/a": b"a", "etc/b": b"b"})[:1024])
    assert refused(whyload(changed), "truncated")


def test_the_python_is_the_one_that_cmd_starts(root, tmp_path):
    root.write("venv/bin/serve", "#!/venv/bin/python\n").chmod(0o755)
    root.write("usr/bin/start.sh", "#!/bin/sh\nexport PATH=/venv/bin:$PATH\nexec python main.py\n").chmod(0o755)
    root.add("usr/bin/python3", {"link": SERIES})
    image = Image(tmp_path / "image", root.top, path="/usr/bin")
    for command in ["/bin/sh", "-c", "/venv/bin/python main.py"], ["/venv/bin/serve"], ["start.sh"]:
        assert report(image.set(*(f"--config.cmd={word}" for word in command)).folder, "torch", "--strict")["ok"]
    assert codes(report(image.set("--config.cmd=bash").folder, "torch"), "error") == ["module-missing"]
    unfollowed = report(image.set("--config.cmd=poetry", "--config.cmd=run", "--config.cmd=serve").folder, "torch")
    assert unfollowed["ok"] and "undecided" in codes(unfollowed, "warning")


@pytest.mark.parametrize(
    ("member", "attributes", "readers"),
    [
        (f"{RUNTIME}/libcudart.so.12", {"mode": 0o600}, {"root"}),
        (f"{RUNTIME}/libcudart.so.12", {"mode": 0o640, "gid": 44}, {"root", "app", "7:video"}),
        (RUNTIME, {"mode": 0o700, "uid": 1000}, {"root", "app", "1000:7"}),
    ],
)
def test_the_images_user_must_be_able_to_read(image, member, attributes, readers):
    image.add({"etc/passwd": b"root:x:0:0::/:/\napp:x:1000:1000::/:/\n", "etc/group": b"video:x:44:me,app\n"})
    image.add({member: None if member == RUNTIME else library_bytes("libcudart.so.12", {})}, **attributes)
    users = "root", "app", "1000:7", "7:video"
    assert {user for user in users if report(image.set(f"--config.user={user}").folder, "torch")["ok"]} == readers


def test_other_forms_of_zstd_and_a_limit_on_file_sizes(root, tmp_path):
    plain, packed = subprocess.check_output(["tar", "-c", "-C", root.top, "."]), tmp_path / "packed"
    skippable = b"\x50\x2a\x4d\x18\4\0\0\0abcd"
    packed.write_bytes(skippable + subprocess.check_output(["zstd", "-1", "--long=28"], input=plain))
    assert report(packed, "torch", "--python", "/venv")["ok"]
    capped = whyload(packed, "torch", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)))
    assert refused(capped, "ulimit -f")


def test_apptainer_binds_what_its_variables_name(root, tmp_path):
    root.write(".singularity.d/env/10-docker.sh", 'export PATH="/venv/bin:/usr/bin"\n')
    path, env = squashed(root), {"PYTHONPATH": "/data"}
    (tmp_path / "mine.py").touch()
    assert codes(report(path, "mine", env=env), "error") == ["module-missing"]
    assert report(path, "mine", env={**env, "APPTAINER_BIND": f"/nowhere,{tmp_path}:/data:ro"})["ok"]
    assert report(path, "mine", env={**env, "APPTAINER_MOUNT": f"type=bind,source={tmp_path},destination=/data"})["ok"]
