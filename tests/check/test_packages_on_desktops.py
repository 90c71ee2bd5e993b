"""What the built-in package files say of Windows and macOS, through --root."""

import pytest
from windows_and_macos import Mac, Windows, macho_file, pe_file

GPU = ["--gpu", "A100", "--driver", "581.15"]
# The stand-in has the two texts by which torch.yaml tells how a version loads its DLLs.
NEW_TORCH = """def _load_dll_libraries():
    return load_nvidia_dynamic_lib, "cudnn*.dll", xpu_dll_paths
_load_dll_libraries()
from torch._C import *
"""


@pytest.fixture
def windows(tmp_path):
    return Windows(tmp_path)


def install(machine, title):
    name, version = title.split()
    machine.write(f"{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n")


def torch_that_needs(windows, dll, code, version):
    windows.write("torch/__init__.py", code)
    windows.write("torch/version.py", f"__version__ = '2.16.0'\n{version}\n")
    windows.write("torch/_C.pyd", pe_file(["PyInit__C"], needs={dll: ["x"]}))


def test_new_torch_takes_cuda_from_wheels_and_opens_no_other_dll(windows):
    torch_that_needs(windows, "cublas64_13.dll", NEW_TORCH, "cuda = '13.0'")
    windows.write("torch/lib/unused.dll", pe_file(needs={"absent.dll": ["x"]}))
    windows.write("nvidia/cu13/bin/x86_64/cublas64_13.dll", pe_file(["x"]))
    assert "error library-off-path" in windows.check("torch", *GPU).codes
    install(windows, "cuda_pathfinder 1.10.2")
    assert windows.check("torch", *GPU).codes == []


def test_new_torch_does_not_search_path(windows):
    windows.write("/tools/leaf.dll", pe_file(["x"]))
    windows.variables["PATH"] = "C:\\tools"
    torch_that_needs(windows, "torch_python.dll", "from torch._C import *", "cuda = None")
    windows.write("torch/lib/torch_python.dll", pe_file(["x"], needs={"leaf.dll": ["x"]}))
    assert windows.check("torch").codes == []
    windows.write("torch/__init__.py", NEW_TORCH)
    assert windows.check("torch").codes == ["error library-off-path"]


def test_triton_has_another_name_on_windows(windows):
    assert "triton-windows" in windows.check("triton").commands[0]


def test_rocm_sdk_wheels_are_preloaded(windows):
    code = "from . import _rocm_init\n_rocm_init.initialize()\nfrom torch._C import *"
    torch_that_needs(windows, "amdhip64_7.dll", code, "cuda = None\nhip = '7.1.0'")
    windows.write("torch/_rocm_init.py", "def initialize():\n    start(preload_shortnames=['rccl', 'amdhip64'])\n")
    windows.write("rocm_sdk/__init__.py")
    rows = '"amdhip64", "core", "libamdhip64.so*", "amdhip64*.dll"', '"rccl", "libraries", "librccl.so*", ""'
    windows.write("rocm_sdk/_dist_info.py", "".join(f"LibraryEntry({row})\n" for row in rows))
    assert "error library-missing" in windows.check("torch").codes
    windows.write("_rocm_sdk_core/bin/amdhip64_7.dll", pe_file(["x"]))
    assert not [code for code in windows.check("torch").codes if code.startswith("error")]


@pytest.mark.parametrize("links_cudnn", [True, False])
def test_ctranslate2_needs_the_parts_of_cudnn_only_where_it_links_it(windows, links_cudnn):
    """Every wheel ships cudnn64_9.dll and preloads it. Those from 4.6.3 on never call it."""
    windows.write(
        "ctranslate2/__init__.py",
        "import ctypes, os\nctypes.CDLL(os.path.join(os.path.dirname(__file__), 'cudnn64_9.dll'))\n"
        "try:\n    from ctranslate2._ext import *\nexcept ImportError as e:\n    if 'No module' not in str(e):\n        raise\n",
    )
    windows.write("ctranslate2/_ext.pyd", pe_file(["PyInit__ext"], needs={"ctranslate2.dll": ["x"]}))
    needs = {"cudnn64_9.dll": ["x"]} if links_cudnn else {}
    windows.write("ctranslate2/ctranslate2.dll", pe_file(["x", "cublas64_12.dll"], needs=needs))
    windows.write("ctranslate2/cudnn64_9.dll", pe_file(["x"]))
    windows.write("/Windows/System32/cublas64_12.dll", pe_file())
    report = windows.check("ctranslate2", *GPU)
    assert report.objects["cublas64_12.dll"]["when"] == "later"
    assert report.codes == ["error library-missing"] * links_cudnn
    assert ("cudnn_ops64_9.dll" in report.text) == links_cudnn


@pytest.mark.parametrize("fits", [True, False])
def test_tensorflow_loads_its_plug_ins(tmp_path, fits):
    mac = Mac(tmp_path)
    mac.write("tensorflow/__init__.py", "PLUGINS = 'tensorflow-plugins'\n")
    mac.library("tensorflow/python/_internal.so", exports=["new" if not fits else "wanted"])
    needs = ["@loader_path/../tensorflow/python/_internal.so"]
    mac.write("tensorflow-plugins/libmetal_plugin.dylib", macho_file(needs=needs, uses=[("wanted", 1)]))
    report = mac.check("tensorflow")
    assert [code.split()[0] for code in report.codes] == ["error"] * (not fits)
    assert ("NotFoundError" in report.text) != fits


def test_a_plug_in_that_finds_no_library_stops_the_import(tmp_path):
    """TensorFlow's own loads have computed names, and none of them helps the plug-in."""
    mac = Mac(tmp_path)
    mac.write("tensorflow/__init__.py", "import ctypes, sys\nctypes.CDLL(sys.argv[1] + 'tensorflow-plugins')\n")
    mac.library("tensorflow/python/_internal.so")
    mac.write("tensorflow-plugins/libmetal_plugin.dylib", macho_file(needs=["@rpath/_internal.so"]))
    assert [code.split()[0] for code in mac.check("tensorflow").codes] == ["error"]
