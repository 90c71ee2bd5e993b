"""Windows and macOS, through --root. tests/real/test_wine.py holds the same rules against a running loader."""

import pytest
from windows_and_macos import Mac, Windows, pe_file

LEAF = {"leaf.dll": ["who"]}
TOOLKIT = "/Program Files/NVIDIA GPU Computing Toolkit/CUDA"


@pytest.fixture
def windows(tmp_path):
    return Windows(tmp_path)


@pytest.fixture
def mac(tmp_path):
    return Mac(tmp_path)


def leaf_on_path(machine, code=""):
    machine.package(code, needs=LEAF)
    machine.write("/Müller's tools/LEAF.DLL", pe_file(["who"]))
    machine.variables["Path"] = 'C:\\nothing;"c:\\müller\'s TOOLS"'


def test_path_is_ignored_since_3_8(windows):
    leaf_on_path(windows)
    report = windows.check()
    assert report.codes == ["error library-off-path"]
    assert "since 3.8" in report.text
    assert "C:\\Müller's tools\\leaf.dll" in report.text
    assert report.fixes[0]["verified"]


def test_path_serves_3_7(tmp_path):
    machine = Windows(tmp_path, "37")
    leaf_on_path(machine)
    assert machine.check().codes == []


def test_command_for_path_is_labelled_for_its_shell(tmp_path):
    machine = Windows(tmp_path, "37")
    machine.package(needs=LEAF)
    machine.write("/Users/O'Neil x/cuda/bin/leaf.dll", pe_file(["who"]))
    machine.variables["USERPROFILE"] = "C:\\Users\\O'Neil x"
    assert 'set "PATH=C:\\Users\\O\'Neil x\\cuda\\bin;%PATH%" & rem in cmd.exe' in machine.check().commands
    machine.variables["PSModulePath"] = "C:\\Users\\me\\Documents\\WindowsPowerShell\\Modules"
    assert '$env:PATH = "C:\\Users\\O\'Neil x\\cuda\\bin;" + $env:PATH # in PowerShell' in machine.check().commands


@pytest.mark.parametrize(
    "code",
    [
        "os.add_dll_directory(os.path.abspath(os.path.join(os.path.dirname(__file__), os.pardir, 'pkg.libs')))",
        "if sys.platform == 'win32' and os.name == 'nt': os.add_dll_directory(sys.prefix + r'\\Lib\\site-packages\\pkg.libs')",
        "ctypes.WinDLL(os.path.join(os.path.dirname(__file__), r'..\\pkg.libs\\leaf.dll'))",
    ],
)
def test_code_that_supplies_a_dll(windows, code):
    windows.package(code, needs=LEAF)
    windows.write("pkg.libs/leaf.dll", pe_file(["who"]))
    assert windows.check().codes == []


def test_unknown_dll_folder_leaves_a_doubt(windows):
    leaf_on_path(windows, "os.add_dll_directory(somewhere())")
    assert windows.check().codes == ["warning library-off-path"]


def test_other_drive(windows):
    windows.package("os.add_dll_directory('d:\\\\libs')", needs=LEAF)
    windows.write("/D:/libs/leaf.dll", pe_file(["who"]))
    assert windows.check().objects["leaf.dll"]["path"] == "D:\\libs\\leaf.dll"


@pytest.mark.parametrize(
    ("leaf", "code", "number"),
    [
        (None, "library-missing", "126"),
        (pe_file(["other"]), "symbol-missing", "127"),
        (pe_file(["who"], machine=0xAA64), "library-unusable", "193"),
        (b"text" * 100, "library-unusable", "193"),
    ],
    ids=["absent", "old", "arm", "junk"],
)
def test_dll_at_the_bottom_is_named(windows, leaf, code, number):
    windows.package(needs={"middle.dll": ["via"], "api-ms-win-crt-heap-l1-1-0.dll": ["free"], "USER32.dll": ["x"]})
    windows.write("pkg/middle.dll", pe_file(["via=leaf.who"]))
    if leaf:
        windows.write("pkg/leaf.dll", leaf)
    report = windows.check()
    assert report.codes == [f"error {code}"]
    assert report.findings[0]["libraries"] == ["leaf.dll"]
    assert number in report.text


def test_first_loaded_wins(windows):
    windows.package("import old.ext", needs=LEAF)
    windows.write("old/ext.pyd", pe_file(["PyInit_ext"], needs={"leaf.dll": ["other"]}))
    windows.write("old/leaf.dll", pe_file(["other"]))
    windows.write("pkg/leaf.dll", pe_file(["other", "who"]))
    assert windows.check().codes == ["error library-shadowed"]


def test_known_dll_cannot_be_replaced(windows):
    windows.package(needs={"ole32.dll": ["CoInitialize"]})
    windows.write("pkg/ole32.dll", "junk")
    assert windows.check().codes == []


def test_delay_load_does_not_stop_the_import(windows):
    windows.package(delayed={"absent.dll": ["x"], **LEAF})
    windows.write("/Python/leaf.dll", pe_file(["who"]))
    report = windows.check()
    assert (report.codes, report.objects["leaf.dll"]["when"]) == ([], "later")


def test_visual_cpp_missing(windows):
    windows.package(needs={"MSVCP140.dll": ["x"], "VCRUNTIME140_1.dll": ["y"]})
    assert windows.check().commands[0] == "winget install Microsoft.VCRedist.2015+.x64"


def test_a_runtime_from_before_2015_is_a_download_of_its_own(windows):
    windows.package(needs={"MSVCR120.dll": ["x"], "RstrtMgr.DLL": ["x"]})
    report = windows.check()
    assert report.findings[0]["libraries"] == ["MSVCR120.dll"] and "2013" in report.fixes[0]["summary"]


def install(machine, name, version, *paths, tag=None):
    info = f"{name}-{version}.dist-info"
    machine.write(f"{info}/METADATA", f"Name: {name}\nVersion: {version}\n")
    machine.write(f"{info}/RECORD", "".join(f"{path},,\n" for path in paths))
    machine.write(f"{info}/WHEEL", f"Tag: py3-none-{tag}\n" if tag else "")


def package_that_locks(machine, code=""):
    machine.package(code, needs={"MSVCP140.dll": ["_Mtx_lock"]}, linker=(14, 41))
    install(machine, "pkg", "1.0", "pkg/__init__.py", "pkg/ext.pyd")


def runtime(version):
    return pe_file(["_Mtx_lock"], version=f"{version}.1.0")


@pytest.mark.parametrize(
    ("version", "codes"),
    [("14.29", ["error library-wrong-version"]), ("14.38", ["warning library-wrong-version"]), ("14.42", [])],
)
def test_visual_cpp_version(windows, version, codes):
    package_that_locks(windows)
    windows.write("/Windows/System32/msvcp140.dll", runtime(version))
    report = windows.check()
    assert report.codes == codes
    assert not codes or report.commands[0].startswith("winget install Microsoft.VCRedist")


@pytest.mark.parametrize(("helper", "codes"), [([], ["error library-wrong-version"]), (["_Mtx_init_in_situ"], [])])
def test_an_old_runtime_under_a_script_and_llvms_linker(windows, helper, codes):
    windows.package(needs={"MSVCP140.dll": ["_Mtx_lock"], "leaf.dll": ["who"]}, linker=(14, 0))
    windows.write("pkg/leaf.dll", pe_file(["who"], needs={"MSVCP140.dll": helper}, linker=(14, 0)))
    install(windows, "pkg", "1.0", "pkg/__init__.py", "pkg/ext.pyd", "pkg/leaf.dll")
    windows.write("/Windows/System32/msvcp140.dll", pe_file(["_Mtx_lock", *helper], version="14.29.1.0"))
    windows.write("/App/main.py", "import pkg\n")
    assert windows.check("C:\\App\\main.py").codes == codes


def test_an_old_runtime_beside_python_is_overruled(windows):
    package_that_locks(windows)
    windows.write("/Windows/System32/msvcp140.dll", runtime("14.42"))
    windows.write("/Python/msvcp140.dll", runtime("14.26"))
    first, second = windows.check().fixes
    assert first["verified"] and " fix " in first["command"] and "System32" in first["summary"]
    assert second["command"].startswith("ren ")


@pytest.mark.parametrize("system", [None, "14.29"])
def test_a_current_runtime_in_another_package_serves(windows, system):
    package_that_locks(windows)
    if system:
        windows.write("/Windows/System32/msvcp140.dll", runtime(system))
    for name, version in ("old", "14.26"), ("new", "14.44"):
        windows.write(f"{name}/msvcp140.dll", runtime(version))
        install(windows, name, "1.0", f"{name}/msvcp140.dll")
    first = windows.check().fixes[0]
    assert first["verified"] and "site-packages\\new" in first["summary"] and not first["needs_root"]


def test_ffmpeg_is_named_with_a_version_that_fits(windows):
    windows.package(needs={"avutil-58.dll": ["x"], "avcodec-60.dll": ["y"]})
    report = windows.check()
    assert "a shared build of FFmpeg 6," in report.text
    assert report.commands[0].startswith("winget install Gyan.FFmpeg.Shared --version 6.")


@pytest.mark.parametrize(("second", "fix"), [("libiomp5md.dll", " fix "), ("libomp140.x86_64.dll", "other>1.0")])
def test_two_openmp_runtimes_on_windows(windows, second, fix):
    """One package opens its runtime by path. The other has a build for each kind of processor."""
    windows.write("first/__init__.py", "import ctypes\nctypes.CDLL(__file__[:-11] + 'libiomp5md.dll')")
    windows.write("first/libiomp5md.dll", pe_file(["__kmpc_fork_call"]))
    windows.write("other/__init__.py", "if wide():\n    from . import ext")
    windows.write("other/ext.pyd", pe_file(["PyInit_ext"], needs={second: ["__kmpc_fork_call"]}))
    windows.write(f"other/{second}", pe_file(["__kmpc_fork_call"]))
    install(windows, "first", "1.0", "first/__init__.py", "first/libiomp5md.dll")
    install(windows, "other", "1.0", "other/__init__.py", "other/ext.pyd", f"other/{second}")
    report = windows.check("other", "first") if second == "libiomp5md.dll" else windows.check("first", "other")
    assert report.codes == ["warning runtime-duplicated"] and fix in report.commands[0]


def test_a_python_without_the_files_for_compiling(windows):
    windows.package()
    assert "error headers-missing" in windows.check("pkg", "--compile").codes
    windows.write("/Python/include/Python.h")
    assert "libs\\python3.lib" in windows.check("pkg", "--compile").text
    windows.write("/Python/libs/python310.lib")
    assert windows.check("pkg", "--compile").codes == ["warning undecided"]


def test_a_card_that_is_not_listed_may_be_there(windows):
    windows.write("torch/__init__.py", "from torch._C import *\n")
    windows.write("torch/_C.pyd", pe_file(["PyInit__C"]))
    windows.write("torch/version.py", "\n__version__ = '2.9.1+rocm7.0'\ncuda = None\nhip = '7.0.1'\n")
    windows.write("/Windows/System32/nvcuda.dll", pe_file())
    assert windows.check("torch").codes == ["warning undecided"]
    windows.write("/Windows/System32/amdhip64_7.dll", pe_file())
    assert windows.check("torch").codes == []
    assert windows.check("torch", "--gpu", "RTX 4090").codes == ["error gpu-arch-unsupported"]


def test_extension_for_another_python(windows):
    windows.package(needs={"python39.dll": ["Py_Initialize"]})
    assert windows.check().codes == ["error python-abi-mismatch"]


def test_conda_3_7_not_activated(tmp_path):
    machine = Windows(tmp_path, "37")
    machine.package(needs=LEAF)
    machine.write("/Python/conda-meta/python-3.7.12-0.json", "{}")
    machine.write("/Python/Library/bin/leaf.dll", pe_file(["who"]))
    assert "not activated" in machine.check().text


def test_venv_runs_its_base(windows):
    windows.python, windows.site = "C:\\my env", "/my env/Lib/site-packages"
    windows.write("/my env/Scripts/python.exe", pe_file(program=True))
    windows.write("/my env/pyvenv.cfg", "home = C:\\Python\r\n")
    windows.write("/Python/leaf.dll", pe_file(["who"]))
    windows.package(needs=LEAF)
    assert windows.check().codes == []


@pytest.mark.parametrize(("driver", "codes"), [("31.0.15.1601", ["error driver-too-old"]), ("32.0.15.6094", [])])
def test_driver_version(windows, driver, codes):
    windows.package(needs={"cudart64_12.dll": ["x"]})
    windows.write("pkg/cudart64_12.dll", pe_file(["x"]))
    windows.write("/Windows/System32/nvcuda.dll", pe_file(version=driver))
    assert windows.check().codes == codes


def test_other_toolkit(windows):
    windows.package(needs={"cudart64_100.dll": ["x"]})
    windows.write(f"{TOOLKIT}/v10.1/bin/cudart64_101.dll", pe_file(["x"]))
    report = windows.check()
    assert report.codes == ["error library-wrong-version"]
    assert "CUDA 10.0" in report.text
    assert "CUDA 10.1" in report.text


def test_cudnn_needs_zlib(windows):
    windows.package(needs={"cudnn64_8.dll": ["x"]})
    windows.write("/Windows/System32/nvcuda.dll", pe_file())
    windows.write("/Python/cudnn64_8.dll", pe_file(["x"]))
    for part in ("ops_infer", "ops_train", "cnn_infer", "cnn_train"):
        windows.write(f"/Python/cudnn_{part}64_8.dll", pe_file(needs={"zlibwapi.dll": ["inflate"]}))
    assert [finding["libraries"] for finding in windows.check().findings] == [["zlibwapi.dll"]]


def test_torch_opens_every_dll(windows):
    windows.write("torch/__init__.py", "from torch._C import *\n")
    windows.write("torch/_C.pyd", pe_file(["PyInit__C"], needs={"torch_python.dll": ["x"]}))
    windows.write("torch/lib/torch_python.dll", pe_file(["x"]))
    assert windows.check("torch").codes == []
    windows.write("torch/lib/fbgemm.dll", pe_file(needs={"libomp140.x86_64.dll": ["x"]}))
    assert [finding["libraries"] for finding in windows.check("torch").findings] == [["libomp140.x86_64.dll"]]


@pytest.mark.parametrize(("knows", "codes"), [("", ["error library-off-path"]), ("# userbase", [])])
def test_torch_for_one_user(windows, knows, codes):
    user = "/Users/me/Python/Python310/site-packages"
    windows.variables["PYTHONUSERBASE"] = "C:\\Users\\me\\Python"
    windows.write(
        f"{user}/torch/__init__.py", f"import os\nos.add_dll_directory(unknown){knows}\nfrom torch._C import *"
    )
    windows.write(f"{user}/torch/_C.pyd", pe_file(["PyInit__C"]))
    windows.write(f"{user}/torch/lib/shm.dll", pe_file(needs=LEAF))
    windows.write("/Users/me/Python/Library/bin/leaf.dll", pe_file(["who"]))
    windows.write(f"{user}/torch-2.3.0.dist-info/METADATA", "Name: torch\nVersion: 2.3.0\nRequires-Dist: leaf\n")
    windows.write(f"{user}/torch-2.3.0.dist-info/RECORD", "torch/__init__.py,,\ntorch/_C.pyd,,\ntorch/lib/shm.dll,,\n")
    windows.write(f"{user}/leaf-1.dist-info/METADATA", "Name: leaf\nVersion: 1\n")
    windows.write(f"{user}/leaf-1.dist-info/RECORD", "../../Library/bin/leaf.dll,,\n")
    assert windows.check("torch").codes == codes


@pytest.mark.parametrize(("default", "severity"), [("", "error"), ("Options = None", "warning")])
def test_a_name_that_a_failed_star_import_was_to_bring(windows, default, severity):
    windows.write("pkg/__init__.py", "from .state import Options\n")
    windows.write("pkg/state.py", f"try:\n    from .ext import *  # noqa\nexcept ImportError:\n    {default or 'pass'}")
    windows.write("pkg/ext.pyd", pe_file(["PyInit_ext"], needs={"msvcp140.dll": ["x"]}))
    install(windows, "pkg", "1.0", "pkg/__init__.py", "pkg/ext.pyd")
    assert windows.check().codes == [f"{severity} library-missing"]


@pytest.mark.parametrize(
    ("name", "codes"), [("leaf", []), ("user32", []), ("gone", ["error library-missing"]), ("c", ["error library-missing"])]
)
def test_find_library_looks_on_path(windows, name, codes):
    leaf_on_path(windows)
    windows.write("pkg/__init__.py", f"import ctypes.util\nctypes.CDLL(ctypes.util.find_library({name!r}))\n")
    windows.write("/Python/Lib/ctypes/__init__.py")
    windows.write("/Python/Lib/ctypes/util.py")
    report = windows.check()
    assert report.codes == codes
    assert name != "c" or "cannot run on Windows" in report.fixes[0]["summary"]


def test_a_warning_does_not_speak_for_a_load_by_path(windows):
    code = "import ctypes, sys\nctypes.CDLL(sys.prefix + '/bin/leaf.dll')\n"
    windows.write("pkg/__init__.py", f"{code}try:\n    from . import ext\nexcept ImportError:\n    pass\n")
    windows.write("pkg/ext.pyd", pe_file(["PyInit_ext"], needs=LEAF))
    windows.write("pkg/DLLs/leaf.dll", pe_file(["who"]))
    install(windows, "pkg", "1.0", "pkg/__init__.py", "pkg/ext.pyd", "pkg/DLLs/leaf.dll")
    report = windows.check()
    assert report.codes[0] == "error library-missing" and "needs leaf.dll in C:\\Python\\bin" in report.text


@pytest.mark.parametrize(
    ("save", "restore", "code"),
    [
        ("copy.copy(sys.path)", "sys.path = saved", "error module-missing"),
        ("sys.path[:]", "sys.path[:] = saved", "error module-missing"),
        ("sys.path.copy()", "sys.path = saved", "error module-missing"),
        ("list(sys.path)", "saved.append(unknown)\nsys.path = saved", "warning undecided"),
        ("list(sys.path)", "if unknown:\n    sys.path = saved", "warning undecided"),
    ],
)
def test_a_package_that_puts_sys_path_back(windows, save, restore, code):
    windows.write("/Python/Lib/copy.py")
    windows.write("pkg/__init__.py", f"import copy, sys\nsaved = {save}\nsys.path.insert(1, unknown)\n{restore}\n")
    windows.write("/App/main.py", "import pkg, gone\n")
    assert windows.check("C:\\App\\main.py").codes == [code]


@pytest.mark.parametrize(
    ("tools", "codes"), [("", ["error module-shadowed"]), ("import sys\nsys.modules['tools.infer'] = sys", [])]
)
def test_a_file_in_place_of_a_package_further_down_the_path(windows, tools, codes):
    windows.write("pkg/__init__.py", "import os, sys\nsys.path.append(os.path.dirname(__file__))\nimport tools.infer\n")
    windows.write("pkg/tools/__init__.py")
    windows.write("pkg/tools/infer.py")
    windows.write("/App/tools.py", tools)
    windows.write("/App/main.py", "import pkg\n")
    assert windows.check("C:\\App\\main.py").codes == codes


@pytest.mark.parametrize("line", ["import importlib.metadata", "from importlib import metadata", "import tomllib"])
def test_a_module_of_a_later_python(tmp_path, line):
    machine = Windows(tmp_path, "37")
    machine.write("/Python/Lib/importlib/__init__.py")
    machine.write("/App/main.py", line)
    report = machine.check("C:\\App\\main.py")
    assert report.codes == ["error module-missing"] and "or later, and this is Python 3.7" in report.text


@pytest.mark.parametrize(("place", "line"), [("/App/own.py", "`C:\\App`"), ("own.py", "`import site`")])
def test_a_directory_that_the_path_file_leaves_out(windows, place, line):
    windows.write("/Python/python310._pth", "Lib\n.\n#import site\n")
    windows.write("/App/main.py", "import own\n")
    windows.write(place)
    report = windows.check("C:\\App\\main.py")
    assert report.codes == ["error module-missing"] and line in report.fixes[0]["summary"]


@pytest.mark.parametrize(
    ("code", "fails"),
    [
        ("import collections\nx = collections.Mapping", True),
        ("from collections import Mapping", True),
        ("import collections\nx = getattr(collections, 'Mapping', None)", False),
        ("import collections\nif hasattr(collections, 'Mapping'):\n    x = collections.Mapping", False),
        ("try:\n    from collections import Mapping\nexcept ImportError:\n    pass", False),
        ("import collections\ncollections.Mapping = dict\nx = collections.Mapping", False),
        ("import collections\nfor n in ['Mapping'] + x:\n    setattr(collections, n, y)\ncollections.Mapping", False),
        ("import collections\nfor n in x:\n    setattr(collections, n, y)\nx = collections.Mapping", False),
        ("import collections\ncollections.__dict__.update(y)\nx = collections.Mapping", False),
        ("import pkgutil\nx = pkgutil.ImpImporter", False),
    ],
)
def test_a_name_that_python_has_dropped(windows, code, fails):
    windows.write("/Python/Lib/collections/__init__.py")
    windows.write("/Python/Lib/pkgutil.py")
    windows.write("pkg/__init__.py", code)
    install(windows, "pkg", "1.0", "pkg/__init__.py")
    report = windows.check()
    assert report.codes == ["error package-mismatch"] * fails
    assert not fails or ("removed in Python 3.10" in report.text and '"pkg>1.0"' in report.commands[0])


@pytest.mark.parametrize("code", ["from pkg import run", "import pkg\npkg.run()", "import pkg.model"])
def test_a_script_with_the_name_of_its_package(windows, code):
    windows.write("pkg/__init__.py", "import gone\n")
    windows.write("/App/pkg.py", code)
    assert windows.check("C:\\App\\pkg.py").codes == ["error module-shadowed"]


@pytest.mark.parametrize("code", ["from pkg import", "print 'hello'"])
def test_a_file_that_is_no_python_in_place_of_a_package(windows, code):
    windows.write("pkg/__init__.py")
    windows.write("/App/pkg.py", code)
    windows.write("/App/main.py", "import pkg")
    assert windows.check("C:\\App\\main.py").codes[0] == "error module-shadowed"


def test_a_file_that_a_directory_of_the_program_lacks(windows):
    windows.write("/App/parts/one.py")
    windows.write("/App/main.py", "from parts import one, two")
    report = windows.check("C:\\App\\main.py")
    assert report.codes == ["warning undecided"] and "parts.two has no file" in report.text


@pytest.mark.parametrize("own", ["pkg_resources.resource_filename(__name__, '')", "str(files(__name__))"])
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("ctypes.CDLL(own + '/top.dll')", "error library-missing"),
        ("os.add_dll_directory(own + '/../sdk/bin')", "error import-failed"),
        ("os.makedirs(own + '/bin')\nos.add_dll_directory(own + '/bin')", "warning undecided"),
    ],
)
def test_a_package_that_asks_for_its_own_directory(windows, own, code, expected):
    windows.write("pkg_resources.py")
    windows.write("/Python/Lib/importlib/__init__.py")
    windows.write("/Python/Lib/importlib/resources.py")
    windows.package(f"import pkg_resources\nfrom importlib.resources import files\nown = {own}\n{code}")
    windows.write("pkg/top.dll", pe_file(needs=LEAF))
    assert windows.check().codes == [expected]


def test_a_dll_beside_the_one_that_needs_it_on_an_old_python(tmp_path):
    machine = Windows(tmp_path, "37")
    machine.package("ctypes.CDLL(os.path.join(os.path.dirname(__file__), 'top.dll'))")
    machine.write("pkg/top.dll", pe_file(needs={"cudnn64_8.dll": ["x"], **LEAF}))
    machine.write("pkg/cudnn64_8.dll", pe_file(["x"]))
    machine.write("pkg/leaf.dll", pe_file(["who"]))
    assert machine.check().codes == ["error library-off-path"]


def test_a_command_for_one_plug_in_is_in_windows_spelling(windows):
    windows.write("/App/main.py")
    windows.write("/App/custom_nodes/node/__init__.py", "from .parts import gone")
    windows.write("/App/custom_nodes/node/parts/one.py")
    [command] = windows.check("C:\\App\\main.py").commands
    assert " C:\\App\\custom_nodes\\node\\__init__.py " in command


def test_a_module_that_pip_gave_to_another_python(windows):
    other = "Users/me/AppData/Local/Programs/Python/Python311"
    windows.variables["USERPROFILE"] = "C:\\Users\\me"
    windows.write(f"/{other}/Lib/site-packages/pkg/__init__.py")
    assert other.replace("/", "\\") in windows.check().text


def test_cupy_adds_the_toolkit(windows):
    windows.write("cupy/__init__.py", "from cupy import _core\n")
    windows.write("cupy/_core.pyd", pe_file(["PyInit__core"], needs=LEAF))
    windows.write(f"{TOOLKIT}/v12.4/bin/leaf.dll", pe_file(["who"]))
    assert windows.check("cupy").codes == ["error library-off-path"]
    windows.variables["CUDA_PATH"] = "C:" + TOOLKIT.replace("/", "\\") + "\\v12.4"
    assert windows.check("cupy").codes == []


def test_run_path_is_inherited(mac):
    mac.package(needs=["@rpath/liba.dylib"], rpaths=["/absent", "@loader_path/lib"], weak=["@rpath/libgone.dylib"])
    mac.library("pkg/lib/liba.dylib", needs=["@rpath/libb.dylib", "/usr/lib/libc++.1.dylib"])
    mac.library("pkg/lib/libb.dylib", needs=["@executable_path/../lib/libc.dylib"])
    mac.library(f"{mac.prefix}/lib/libc.dylib")
    assert mac.check().codes == []


@pytest.mark.parametrize(("system", "sdk", "found"), [("12.6", 14, True), ("14.5", 13, True), ("14.5", 14, False)])
def test_fallback_folders(tmp_path, system, sdk, found):
    mac = Mac(tmp_path, system)
    mac.package(needs=["/gone/liba.dylib"], sdk=sdk)
    mac.library("/usr/local/lib/liba.dylib")
    assert mac.check().codes == ([] if found else ["error library-off-path"])


def test_variable_beats_an_absolute_name(mac):
    mac.package(needs=["/opt/a/liba.dylib"])
    mac.library("/opt/a/liba.dylib")
    mac.library("/opt/b/liba.dylib")
    mac.variables["DYLD_LIBRARY_PATH"] = "/opt/b"
    assert mac.check().objects["liba.dylib"]["path"] == "/opt/b/liba.dylib"


def test_framework_falls_back(mac):
    mac.package(needs=["@rpath/Kit.framework/Versions/A/Kit"], sdk=12)
    mac.library("/Library/Frameworks/Kit.framework/Versions/A/Kit")
    assert mac.check().codes == []


@pytest.mark.parametrize(("name", "pinned"), [("@rpath/libomp.dylib", True), ("/opt/local/lib/libomp.dylib", False)])
def test_pin_needs_the_install_name(mac, name, pinned):
    mac.package(needs=["@rpath/libomp.dylib"])
    mac.library("/opt/local/lib/libomp.dylib", name)
    report, file = mac.check(), f"{mac.site}/pkg/ext.so"
    assert report.commands[0].startswith("whyload fix") == pinned
    commands = "\n".join(report.commands)
    assert f"install_name_tool -change @rpath/libomp.dylib /opt/local/lib/libomp.dylib {file}" in commands
    assert f"codesign --force --sign - {file}" in commands


@pytest.mark.parametrize(
    ("uses", "codes"),
    [
        ([("inner", 1), ("Py_Initialize", 0), ("malloc", 0), ("anything", 2)], []),
        ([("Py_Initialize", 1)], ["error python-abi-mismatch"]),
        ([("absent", 1)], ["error symbol-missing"]),
        ([("PyNew_Function", 0)], ["error python-abi-mismatch"]),
    ],
)
def test_symbols(mac, uses, codes):
    mac.package(needs=["/opt/libouter.dylib", "/usr/lib/libSystem.B.dylib"], uses=uses)
    mac.library("/opt/libouter.dylib", passes_on=["/opt/libinner.dylib"])
    mac.library("/opt/libinner.dylib", exports=["inner"])
    assert mac.check().codes == codes


@pytest.mark.parametrize(("machine", "codes"), [("x86_64", []), ("arm64e", ["error library-unusable"])])
def test_universal_python_runs_as_the_machine(tmp_path, machine, codes):
    mac = Mac(tmp_path, cpus="x86_64 arm64")
    mac.write(f"/System/Library/dyld/dyld_shared_cache_{machine}")
    mac.package(cpus="x86_64")
    assert mac.check().codes == codes


def test_unsigned_on_arm(mac):
    mac.package(signed=False)
    assert mac.check().commands == [f"codesign --force --sign - {mac.site}/pkg/ext.so"]


@pytest.mark.parametrize(("system", "sdk", "warns"), [("15.3", 14, 0), ("15.4", 14, 1), ("26.1", 14, 0), ("26.1", 26, 1)])
def test_repeated_run_path(tmp_path, system, sdk, warns):
    mac = Mac(tmp_path, system)
    mac.package(rpaths=["@loader_path", "@loader_path"], sdk=sdk)
    assert mac.check().codes == ["warning library-unusable"] * warns


@pytest.mark.parametrize(
    ("tag", "codes"),
    [("macosx_15_0_arm64", ["error library-unusable"]), ("macosx_13_0_arm64", []), (None, ["warning library-unusable"])],
)
def test_a_file_for_a_later_macos(mac, tag, codes):
    mac.package(least=15)
    install(mac, "pkg", "1.0", "pkg/__init__.py", "pkg/ext.so", tag=tag)
    assert mac.check().codes == codes


@pytest.fixture
def rosetta(tmp_path):
    mac = Mac(tmp_path, cpus="x86_64")
    mac.write("/System/Library/dyld/dyld_shared_cache_arm64e")
    return mac


def test_an_arm_package_under_rosetta(rosetta):
    rosetta.package()
    report = rosetta.check()
    assert report.codes == ["error library-unusable"] and "Rosetta" in report.text
    assert "macos-aarch64" in report.commands[0]


def test_homebrew_under_rosetta(rosetta):
    rosetta.package(cpus="x86_64", needs=["/usr/local/opt/libomp/lib/libomp.dylib"])
    rosetta.library("/opt/homebrew/opt/libomp/lib/libomp.dylib")
    first, second = rosetta.check().commands
    assert "macos-aarch64" in first and second == "arch -x86_64 /usr/local/bin/brew install libomp"
    rosetta.write("/usr/local/bin/brew")
    assert rosetta.check().commands == [second]


def test_ffmpeg_from_homebrew(mac):
    mac.package(needs=["@rpath/libavutil.58.dylib"])
    assert mac.check().commands[0].startswith("brew install ffmpeg@6")


def test_second_python(mac):
    mac.package(needs=["/opt/local/lib/libpython3.11.dylib"], uses=[("Py_Initialize", 1)])
    mac.library("/opt/local/lib/libpython3.11.dylib", exports=["Py_Initialize"])
    assert mac.check().codes == ["error runtime-duplicated"]


def test_two_openmp_runtimes(mac):
    mac.package(needs=["@loader_path/a/libomp.dylib", "@loader_path/b/libomp.dylib"])
    for folder in "ab":
        mac.library(f"pkg/{folder}/libomp.dylib", exports=["__kmpc_fork_call"])
    report = mac.check()
    assert report.codes == ["warning runtime-duplicated"]
    assert report.commands[0] == f"export DYLD_LIBRARY_PATH={mac.site}/pkg/a" and report.fixes[0]["verified"]


def test_no_cuda_on_a_current_mac(mac):
    mac.package(needs=["@rpath/libcudart.9.0.dylib"])
    report = mac.check()
    assert report.codes == ["error driver-missing"]
    assert "no NVIDIA driver since 10.14" in report.text


@pytest.mark.parametrize("make", [Windows, Mac])
def test_damaged_files_never_crash(tmp_path, make):
    machine = make(tmp_path)
    machine.package(needs=LEAF if make is Windows else ["@rpath/liba.dylib"])
    [file] = tmp_path.rglob("ext.*")
    sound = file.read_bytes()
    for place in range(0, 700, 9):
        file.write_bytes(sound[:place] + b"\xff\xff" + sound[place + 2 :])
        machine.check()


def test_what_only_an_unused_extension_lacks_does_not_lead(windows):
    windows.write("pkg/__init__.py", "if wanted():\n    from . import core")
    windows.write("pkg/core.pyd", pe_file(["PyInit_core"], needs={"base.dll": ["newer"]}))
    windows.write("pkg/a_video.pyd", pe_file(["PyInit_a_video"], needs={"avutil-58.dll": ["x"]}))
    windows.write("/Python/base.dll", pe_file(["older"]))
    install(windows, "pkg", "1.0", "pkg/__init__.py", "pkg/a_video.pyd", "pkg/core.pyd")
    assert windows.check().codes == ["error symbol-missing"]
