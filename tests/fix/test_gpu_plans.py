"""Plans that choose among builds: twins, leftover wheels of another CUDA, and what a GPU and its driver can run."""

import pytest
from machine import library_bytes
from test_plans import errors, fix, moves
from wheels import Shop

OLD_DRIVER = "--gpu", "A100", "--driver", "535.183"


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def offer_torch(shop, version, cuda, source="", requires=()):
    files = {"torch/__init__.py": source, "torch/version.py": f"\n__version__ = '{version}'\ncuda = '{cuda}'\n"}
    shop.offer(f"torch {version}", files, requires)


def test_a_framework_that_moved_goes_back_and_the_wheels_that_it_left_are_cleared_away(shop):
    load = "import ctypes, os\nctypes.CDLL(os.path.dirname(__file__) + '/../nvidia/cudnn/lib/libcudnn.so.9')\n"
    for major, version, name in (12, "2.8.0", "OLD"), (13, "2.16.0", "NEW"):
        library = library_bytes("libcudnn.so.9", {"defines": [f"for_{major}_{n}" for n in range(major * 40 - 470)]})
        shop.offer(f"nvidia-cudnn-cu{major} 9.{major}", {"nvidia/cudnn/lib/libcudnn.so.9": library})
        offer_torch(shop, version, f"{major}.0", f"{load}{name} = 1", [f"nvidia-cudnn-cu{major}"])
    shop.offer("kernels 1", {"kernels.py": "from torch import OLD"}, ["torch==2.8.0"])
    shop.offer("server 1", {"server.py": "import kernels\nfrom torch import OLD"}, ["torch==2.8.0", "kernels==1"])
    shop.put("server", "kernels", "torch==2.8.0", "nvidia-cudnn-cu12")
    own = shop.path("site/nvidia/cudnn/lib/libcudnn.so.9").read_bytes()
    shop.put("torch==2.16.0", "nvidia-cudnn-cu13")
    (error,) = errors(shop.report("server"))
    assert error["fixes"][0]["command"].endswith(" torch==2.8.0")
    before, done = shop.contents(), shop.fix("server")
    assert done.returncode == 0 and done.stdout.count("verified") == 1 and "so far" not in done.stdout
    assert shop.path("site/nvidia/cudnn/lib/libcudnn.so.9").read_bytes() == own and not list(shop.site.glob("*cu13*"))
    assert shop.report("undo")["ok"] and shop.contents() == before


@pytest.mark.parametrize(("hardware", "chosen"), [((), "2.99.0"), (("--gpu", "GTX 1080", "--driver", "535.183"), "2.7.1")])
def test_a_framework_that_its_importer_does_not_declare_is_added_in_a_build_for_this_machine(shop, hardware, chosen):
    for version, cuda in ("2.7.1", "12.6"), ("2.99.0", "13.0"):
        offer_torch(shop, version, cuda)
    shop.offer("graphs 1", {"graphs.py": "import torch"})
    shop.put("graphs")
    assert errors(shop.report("graphs", *hardware))[0]["fixes"][0]["command"].startswith("whyload fix")
    assert moves(shop.report("fix", "graphs", "--install", "--dry-run", *hardware)) == {"torch": chosen}


@pytest.mark.parametrize(("hardware", "more"), [((), {}), (OLD_DRIVER, {"nvidia-cufft-cu12": "11.2"})])
def test_a_fix_of_the_import_brings_libraries_for_the_gpu_only_where_there_is_one(shop, hardware, more):
    library = {"nvidia/cufft/lib/libcufft.so.11": library_bytes("libcufft.so.11", {})}
    shop.offer("nvidia-cufft-cu12 11.2", library)
    shop.offer("toolkit 1", {"toolkit.py": "def fetch(): pass"})
    shop.offer("toolkit 2", {"toolkit.py": ""})
    shop.offer("engine 1", {"engine/__init__.py": "from toolkit import fetch"}, ["toolkit"])
    shop.put("engine", "toolkit")
    load = '{one_of: ["{site}/nvidia/cufft/lib/libcufft.so.11", libcufft.so.11], install: nvidia-cufft-cu12}'
    builds = '[{vendor: nvidia, toolkit: "12.1"}]'
    shop.write("data/engine.yaml", f"format: 1\ntitle: Engine\nbuilds: {builds}\nloads: [{load}]\n")
    shop.env["WHYLOAD_DATA"] = str(shop.top / "data")
    assert "libcufft.so.11" in str(shop.report("engine", *hardware)["findings"])
    assert moves(shop.report("fix", "engine", "--install", "--dry-run", *hardware)) == {"toolkit": "1", **more}


def twins(shop):
    for name, extra in ("engine-gpu", ["on_gpu"] + [f"kernel{n}" for n in range(200)]), ("engine", []):
        core = library_bytes("_core.so", {"defines": extra})
        shop.offer(f"{name} 1", {"engine/__init__.py": f"from . import _core\nBUILD = {name!r}", "engine/_core.so": core})
    shop.offer("speech 1", requires=["engine"])


def build_of_engine(shop):
    return shop.start(shop.python, "-c", "import engine; print(engine.BUILD)").stdout.strip()


@pytest.mark.parametrize("required", [False, True])
def test_the_twin_for_the_gpu_wins_and_no_requirement_is_left_unmet(shop, required):
    twins(shop)
    for name in ["engine-gpu", "engine"] + ["speech"] * required:
        shop.put(name)
    assert fix(shop, "engine", *OLD_DRIVER)["ok"] and build_of_engine(shop) == "engine-gpu"
    assert shop.path("site/engine-1.dist-info").exists() == required


def test_install_takes_the_newest_framework_that_the_driver_runs_and_then_leaves_it_alone(shop):
    offer_torch(shop, "2.10.0", "12.8")
    offer_torch(shop, "2.16.0", "13.0")
    shop.offer("addon 1", requires=["torch"])
    shop.offer("addon 2", requires=["torch>=2.16"])
    plan = shop.report("install", "--yes", "torch", *OLD_DRIVER)["plan"]
    assert moves({"plan": plan}) == {"torch": "2.10.0"} and "driver" in plan["held_back"][0]
    plan = shop.report("install", "--yes", "addon")["plan"]
    assert moves({"plan": plan}) == {"addon": "1"} and "torch 2.10.0" in plan["held_back"][0]


def test_a_build_from_the_configured_index_comes_before_another_address(shop):
    offer_torch(shop, "2.10.0", "12.8")
    offer_torch(shop, "2.16.0", "13.0")
    shop.put("torch==2.16.0")
    done = shop.fix("torch", "--dry-run", *OLD_DRIVER)
    assert "move torch from 2.16.0 to 2.10.0" in done.stdout and "second choice" in done.stdout


def test_in_a_uv_project_the_twin_for_the_gpu_outlasts_uv_run(shop):
    twins(shop)
    manifest = shop.write("home/pyproject.toml", "[project]\nname = 'study'\nversion = '1'\ndependencies = ['speech']\n")
    shop.env |= {"UV_PROJECT_ENVIRONMENT": str(shop.path("venv")), "UV_PYTHON": shop.python}
    assert shop.start("uv", "sync").returncode == 0
    assert shop.report("install", "--yes", "engine-gpu", *OLD_DRIVER)["ok"] and "engine-gpu" in manifest.read_text()
    assert shop.start("uv", "sync", "--reinstall").returncode == 0 and build_of_engine(shop) == "engine-gpu"
    assert not shop.path("site/engine-1.dist-info").exists()


def test_a_wheel_that_only_a_preload_rule_will_find_is_installed_with_that_rule(shop):
    shop.env["WHYLOAD_DATA"] = str(shop.top / "data")
    loads = "loads: {at: first-use, open: libzork.so.8, install: zork-runtime}"
    shop.write("data/geo.yaml", f"format: 1\ntitle: Geo\ngpu: none\n{loads}\n")
    shop.offer("geo 1", {"geo/__init__.py": ""})
    shop.offer("zork-runtime 1", {"zork/lib/libzork.so.8": library_bytes("libzork.so.8", {})})
    shop.put("geo")
    assert moves(fix(shop, "geo")) == {"zork-runtime": "1"}
    assert not shop.start(shop.python, "-c", "import geo, ctypes; ctypes.CDLL('libzork.so.8')").returncode
