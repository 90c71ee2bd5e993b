"""GPUs and drivers, where a scenario cannot say it: images, `list`, `advise` and `test`."""

import json

import pytest
from images import Image, report
from machine import Machine, codes, library_bytes
from scenario_data import machine_for

COMPAT = "usr/local/cuda/compat"


@pytest.fixture
def image(tmp_path):
    return Image(tmp_path / "image", machine_for(tmp_path / "root", "no-gpu-is-no-error").top)


def check_image(image, gpu, driver):
    answer = report(image.folder, "torch", "--python", "/venv", "--gpu", gpu, "--driver", driver)
    return {**answer, "findings": [finding for finding in answer["findings"] if finding["severity"] != "note"]}


def test_the_engine_uses_an_images_driver_on_any_gpu(image):
    image.add({f"{COMPAT}/libcuda.so.550.54.15": library_bytes("libcuda.so.1", {})})
    assert not codes(check_image(image, "A100", "535.183.01"), "warning")
    assert check_image(image, "RTX 3090", "550.40.07")["ok"]
    assert codes(check_image(image, "RTX A6000", "535.183.01"), "warning") == ["driver-mismatch"]
    assert codes(check_image(image, "RTX 3090", "535.183.01"), "error") == ["driver-mismatch"]
    image.set("--config.env=NVIDIA_REQUIRE_CUDA=cuda>=12.4")
    for finding in check_image(image, "RTX 3090", "535.183.01")["findings"]:
        assert finding["fixes"][0]["command"] == f"RUN rm -rf /{COMPAT}"


def test_an_entry_point_that_tries_its_driver_first(image):
    image.add({f"{COMPAT}/lib.real/libcuda.so.550.54.15": library_bytes("libcuda.so.1", {})})
    assert check_image(image, "A100", "470.182.03")["ok"]
    assert not check_image(image, "RTX A6000", "535.183.01")["findings"]
    assert not check_image(image, "RTX 3090", "535.183.01")["findings"]
    assert codes(check_image(image, "RTX 3090", "470.182.03"), "error") == ["driver-too-old"]


@pytest.mark.parametrize(("driver", "errors"), [("610.43.02", ["driver-too-old"]), ("615.71.10", []), ("990.10", [])])
def test_a_driver_beyond_the_table_meets_every_condition(image, driver, errors):
    image.set("--config.env=NVIDIA_REQUIRE_CUDA=cuda>=" + ("13.4" if driver < "990" else "20.1"))
    assert codes(check_image(image, "A100", driver), "error") == errors


def test_list_gives_no_number_for_a_driver_beyond_the_table(tmp_path):
    machine = machine_for(tmp_path, "no-gpu-is-no-error")
    assert machine.report("list", "--driver", "990.10")["driver"]["cuda"] is None
    assert "and later" in machine.whyload("list", "--driver", "990.10").stdout


def test_no_build_is_advised_for_old_intel_graphics(tmp_path):
    machine = machine_for(tmp_path, "intel-graphics-older-than-arc")
    assert not json.loads(machine.whyload("advise", "torch", "--json").stdout)["ok"]


def test_a_trial_reads_the_users_settings_and_writes_none(tmp_path):
    machine = Machine(tmp_path)
    machine.add(
        "site/layers.py",
        "import os\nhome = os.environ.get('KERAS_HOME', os.path.expanduser('~/.keras'))\n"
        "path = os.path.join(home, 'keras.json')\n"
        "if not os.path.exists(path):\n    os.makedirs(home, exist_ok=True)\n    open(path, 'w').write('absent')\n"
        "__import__(open(path).read())",
    )
    assert not machine.report("test", "layers")["ok"] and not machine.path("home/.keras").exists()
    machine.add("home/.keras/keras.json", "json")
    assert machine.report("test", "layers")["ok"]


WAYS = {
    "wheel": 'gpu_build: [{remove: boost, install: "boost-gpu=={version}"}]',
    "optional": 'gpu: optional\ngpu_build: [{remove: boost, install: "boost-gpu=={version}"}]',
    "source": 'gpu_build: [{install: "boost=={version}", from_source: true}]\n'
    "source: [{when: {gpu.vendor: amd}, variables: {WITH: hip}}, {variables: {WITH: cuda}, isolation: false}]",
}


@pytest.mark.parametrize(
    ("way", "gpu", "severity", "commands"),
    [
        ("wheel", "A100", "error", ["uninstall -y boost", "boost-gpu==1.2"]),
        ("optional", "A100", "warning", ["boost-gpu==1.2"]),
        ("source", "A100", "error", ["export WITH=cuda", "--no-build-isolation --no-binary=boost boost==1.2"]),
        ("source", "MI300X", "error", ["export WITH=hip"]),
        ("wheel", "MI300X", "note", []),
        ("source", "M2", "note", []),
    ],
)
def test_a_cpu_build_comes_with_its_own_way_to_the_gpu(tmp_path, way, gpu, severity, commands):
    machine = Machine(tmp_path).build({"files": {"site/boost/__init__.py": ""}, "packages": {"boost 1.2": {}}})
    machine.add("data/boost.yaml", f"format: 1\ntitle: Boost\nbuilds: [{{vendor: cpu}}]\n{WAYS[way]}\n")
    answer = machine.report("check", "boost", "--gpu", gpu, env={"WHYLOAD_DATA": str(tmp_path / "data")})
    [finding] = [finding for finding in answer["findings"] if finding["code"] == "cpu-only-build"]
    assert finding["severity"] == severity
    assert all(command in finding["fixes"][0]["command"] for command in commands)


def test_an_abort_is_put_down_to_the_two_runtimes_that_were_seen(tmp_path):
    machine = machine_for(tmp_path, "two-openmp-runtimes")
    with machine.path("site/geo/__init__.py").open("a") as source:
        source.write("\nimport os\nos.write(2, b'OMP: Error #15: Initializing libomp.so\\n')\nos.abort()")
    [error] = [finding for finding in machine.report("test", "geo")["findings"] if finding["severity"] != "note"]
    assert error["severity"] == "error" and "libiomp5.so" in error["libraries"]


def test_the_verdict_names_only_the_gpu_that_works(tmp_path):
    assert "It can use the NVIDIA A40" in machine_for(tmp_path, "an-old-card-beside-a-good-one").whyload("torch").stdout


def test_split_code_is_offered_through_the_packages_own_extra(tmp_path):
    machine = machine_for(tmp_path, "split-code-with-no-device-wheel")
    with machine.path("site/torch-2.9.1+rocm6.4.dist-info/METADATA").open("a") as metadata:
        metadata.write("Provides-Extra: device-gfx1100\n")
    assert "torch[device-gfx1100]==2.9.1+rocm6.4" in machine.whyload("torch").stdout
