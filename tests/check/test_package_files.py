"""The format of package files, through WHYLOAD_DATA. docs/packages.md describes it."""

import json
import random
import re

import pytest
from machine import CHECKOUT, WHYLOAD, Machine, codes, refused

HEAD = "format: 1\ntitle: Geo\n"
GPU = ["--gpu", "A100", "--driver", "570.86.10"]
STORED = CHECKOUT / "tests/stored/1/packages"


@pytest.fixture
def geo(tmp_path):
    """A package that imports, in a directory whose name holds wildcards."""
    machine = Machine(tmp_path / "a [b]*")
    machine.build({"files": {"site/geo/__init__.py": ""}, "packages": {"geo 2.3.1+cu124": {}}})
    machine.env["WHYLOAD_DATA"] = str(machine.top / "data")
    return machine


def describe(machine, text):
    machine.write("data/geo.yaml", HEAD + text)


def text_of(report):
    return json.dumps([finding for finding in report["findings"] if finding["severity"] != "note"])


def test_the_built_in_files_are_well_formed(geo):
    done = geo.whyload("geo", env={"WHYLOAD_DATA": str(CHECKOUT / "data/packages")})
    assert done.returncode == 0, done.stderr


def test_the_examples_of_the_manual_are_well_formed(geo):
    pages = "".join((CHECKOUT / page).read_text() for page in ("docs/packages.md", "CONTRIBUTING.md"))
    examples = re.findall(r"```yaml\n(.*?)```", pages, re.S)
    for number, text in enumerate(examples):
        geo.write(f"data/example{number}.yaml", text if "format: 1" in text else HEAD + text)
    done = geo.whyload("geo")
    assert len(examples) > 2 and done.returncode == 0, done.stderr


def test_the_manual_names_every_key():
    manual = (CHECKOUT / "docs/packages.md").read_text()
    schema = (CHECKOUT / "src/packages/schema.c").read_text()
    keys = {key for names in re.findall(r'\{"([a-z_ ]+)",\s+[A-Z]{4,}', schema) for key in names.split()}
    assert len(keys) > 100 and not [key for key in keys if not re.search(f"`{key}[`:]", manual)]
    assert not [key for key in keys - {"releases"} if not re.search(rf"\b{key}:", (STORED / "sample.yaml").read_text())]


def test_the_stored_sample_is_still_read(geo):
    geo.add("site/sample/__init__.py", "")
    geo.add("site/sample/about.py", "__version__ = '1.2'\ncuda: str = '12.6'\n")
    geo.add("site/sample/lib/libsample_cuda124.so", {"needs": ["libnowhere.so.1"]})
    geo.add("site/sample/lib/libsample_cuda118.so", {})
    geo.add_package("sample 1.2", {})
    report = geo.report("sample", *GPU, env={"WHYLOAD_DATA": str(STORED)})
    assert "SampleError: no libsample_cuda124.so: libnowhere.so.1" in text_of(report)
    assert "Sample then falls back to the CPU" in text_of(report)


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("laods: []", 3, 'unknown key "laods"'),
        ("loads:\n  - open: a\n    form: b", 5, 'unknown key "form"'),
        ("loads:\n  - {open: a, failure: warn}", 4, 'not "warn"'),
        ("loads:\n  - {open: a, import: b}", 4, '"import" does not go with "open"'),
        ("loads:\n  - {at: first, open: a}", 4, '"at" is one of'),
        ("loads:\n  - open: '{tolkit}'", 4, "unknown placeholder {tolkit}"),
        ("loads:\n  - open: '{package.torch.tolkit}'", 4, "unknown placeholder"),
        ("loads:\n  - open: '{version'", 4, "not closed"),
        ("loads:\n  - open: {version}", 4, "quote a text"),
        ("loads:\n  - when: {verison: '>1'}", 4, 'unknown test "verison"'),
        ("loads:\n  - when: {os: Linux}", 4, 'not "Linux"'),
        ("builds:\n  - toolkit: '12'", 4, '"vendor" is missing'),
        ("builds:\n  - vendor: [nvidai]", 4, 'not "nvidai"'),
        ("values:\n  a: '{b}'\n  b: '{a}'", 4, "unknown placeholder {b}"),
        ("values:\n  version: a", 4, "cannot be called"),
        ("values:\n  a: {assigned: b, text: c}", 4, '"assigned" needs in'),
        ("values:\n  a: &x b\n  c: *x", 4, "anchors"),
        ("title: Again", 3, "given twice"),
        ("tests:\n  - {name: two words, run: a}", 4, "one word"),
        ("values: " + "[" * 5000, 3, "nested too deeply"),
        ("a: [\n", 4, "did not find"),
        ("\n\nerror: \udcff", 5, "UTF-8"),
        ("---\na: b", 3, "second document"),
    ],
    ids=lambda value: str(value)[:30].encode("ascii", "replace").decode(),
)
def test_a_mistake_is_refused_with_its_line(geo, text, line, says):
    describe(geo, text)
    done = geo.whyload("geo")
    assert refused(done, f"data/geo.yaml:{line}: ") and says in done.stderr, done.stderr


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("geo.yaml", "format: 2\ntitle: Geo\nnew: key", "only format 1"),
        ("geo.yaml", "", "empty"),
        ("geo.yaml", HEAD + "#" * 200_000, "larger than 128 KiB"),
        ("geo.yml", HEAD, "name the file after"),
        ("geo-gpu.yaml", HEAD, "name the file after"),
        (None, "", "not a readable directory"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_used_is_refused(geo, name, text, says):
    if name:
        geo.write(f"data/{name}", text)
    assert refused(geo.whyload("geo"), says)


def test_a_file_adds_a_package_and_another_replaces_a_built_in_one(geo):
    geo.add("site/torch/__init__.py", "")
    geo.write("site/torch/version.py", "__version__ = '2.5.1'\ncuda = None\n")
    geo.write("data/README", "")
    assert geo.report("geo", *GPU)["ok"] and codes(geo.report("torch", *GPU), "error") == ["cpu-only-build"]
    geo.write("data/geo.yaml", "\ufeff" + (HEAD + "builds: {vendor: cpu}\n").replace("\n", "\r\n"))
    geo.write("data/torch.yaml", HEAD)
    assert codes(geo.report("geo", *GPU), "error") == ["cpu-only-build"] and geo.report("torch", *GPU)["ok"]


def test_a_missing_module_leads_to_its_distribution(geo):
    geo.write("data/zork.yaml", HEAD + "distributions: [zork-lang, 'zork-cu*']")
    assert "whyload install zork-lang" in text_of(geo.report("zork"))
    geo.write("data/zork.yaml", HEAD + "install: [{when: {os: windows}, text: zork-windows}, zork-linux]")
    assert "pip install zork-linux" in text_of(geo.report("zork"))


def test_a_namesake_is_not_taken_for_the_package(geo):
    describe(geo, "distributions: [geo-lang]\nbuilds: {vendor: cpu}")
    assert geo.report("geo", *GPU)["ok"]
    geo.write("home/geo/__init__.py", "")
    assert geo.report("geo", *GPU)["ok"]
    geo.add_package("geo-lang 1.0", {"owns": []})
    assert codes(geo.report("geo", *GPU), "error") == ["cpu-only-build"]


def test_the_examined_machine_cannot_supply_files(tmp_path):
    machine = Machine(tmp_path, rooted=True).build({"files": {"site/geo/__init__.py": ""}})
    for folder in "data", "home/data":
        machine.write(f"{folder}/geo.yaml", HEAD + "builds: {vendor: cpu}")
    machine.write("home/.env", "WHYLOAD_DATA=data\n")
    for options in (
        ["--env", "WHYLOAD_DATA=/data"],
        ["--env", f"WHYLOAD_DATA={tmp_path}/data"],
        ["--env-from", "file:.env"],
    ):
        assert machine.report("geo", *GPU, *options)["ok"]
    assert not machine.report("geo", *GPU, env={"WHYLOAD_DATA": "data"})["ok"]


VALUES = [
    ("'{version.major}-{version.series}-{version.patch}-{version.public}'", "2-2.3-1-2.3.1"),
    ("'{env.N_{version.major}}'", "nested"),
    ("['{env.UNSET}', '{env.EMPTY}', third]", "third"),
    ("{in: about.py, assigned: plain}", "a"),
    ("{in: about.py, assigned: typed}", "b"),
    ("[{in: about.py, assigned: none}, nothing]", "nothing"),
    ("{in: about.py, assigned: key}", "c"),
    ("{in: about.py, assigned: pair}", "True"),
    ("{in: about.py, assigned: DEFINED}", "9"),
    ("{in: about.py, assigned: keyword}", "d"),
    ("{in: about.py, quoted: 'lib*'}", "libq"),
    ("{in: about.py, after: [def pick, 'arch < '], fields: 1}", "90"),
    ("{text: '64_112', after: '64_', dotted: true}", "11.2"),
    ("{text: 'v12.5.1', fields: 2, as: 'cu{it.minor}'}", "cu5"),
    ("{file: 'part[0-9]', pick: last, after: /part}", "2"),
    ("{file: '{directory}/part*', after: /part}", "1"),
    ("{nearest: '12.6', among: ['11.8', '12.1', '12.4', '12.8']}", "12.4"),
    ("{nearest: '12.0', among: ['11.8', '12.8', '12.4']}", "12.4"),
    ("[{when: {version: '>=2.3,<2.3.1'}, text: wrong}, {when: {version: '==2.3'}, text: right}]", "right"),
    ("[{when: {version: '>2.3'}, text: wrong}, {when: {version: '!=2.4'}, text: right}]", "right"),
    (
        "[{when: {os: linux, file: absent}, text: wrong}, {when: [{os: macos}, {installed: 'G?o'}], text: right}]",
        "right",
    ),
    ("[{unless: {contains: {about.py: [absent, plain]}}, text: wrong}, right]", "right"),
]
ABOUT = """__all__ = ['plain', 'typed', 'none']
not_plain = 'x'
plain = 'a'
typed: Optional[str] = "b"
none = None
info = {'none': 'x', "key": "c", 'names': ['libq']}
more = OrderedDict([('pair', True)])
#define DEFINED_TOO 8
#define DEFINED 9
start(keyword=['d'])
def pick(arch):
    return arch < 90
"""


def test_values(geo):
    """Each value becomes the name of a module that is missing."""
    geo.write("site/geo/about.py", ABOUT)
    geo.write("site/geo/part1", "")
    geo.write("site/geo/part2", "")
    values = "".join(f"  v{number}: {value}\n" for number, (value, _) in enumerate(VALUES))
    modules = ", ".join(f"'v{number}={{v{number}}}'" for number in range(len(VALUES)))
    describe(geo, f"values:\n{values}loads: {{at: first-use, import: [{modules}]}}")
    found = re.findall(
        r"needs the module v\d+=([^,]*),", text_of(geo.report("geo", env={"N_2": "nested", "EMPTY": ""}))
    )
    assert found == [expected for _, expected in VALUES]


def test_what_only_the_gpu_needs_is_no_error_without_one(tmp_path):
    machine = Machine(tmp_path, rooted=True).build({"files": {"site/geo/__init__.py": ""}})
    machine.write(
        "home/data/geo.yaml", HEAD + "builds: {vendor: nvidia}\nloads: [{open: libzork.so.1}, {import: zork}]"
    )
    env = {"WHYLOAD_DATA": "data"}
    assert codes(machine.report("geo", env=env), "error") == []
    assert codes(machine.report("geo", *GPU, env=env), "error") == ["library-missing", "module-missing"]


def test_a_gpu_that_the_package_refuses(geo):
    describe(geo, "builds: {vendor: nvidia, least_gpu: '7.5'}")
    assert geo.report("geo", "--gpu", "T4", "--driver", "570.86.10", "--strict")["ok"]
    report = geo.report("geo", "--gpu", "V100", "--driver", "570.86.10")
    assert codes(report, "error") == ["gpu-arch-unsupported"] and "7.5 or later" in text_of(report)


@pytest.mark.parametrize(("failure", "errors", "warnings"), [("error", 2, 0), ("warning", 0, 2), ("note", 0, 0)])
def test_what_the_first_call_needs(geo, failure, errors, warnings):
    options = f"at: first-use, failure: {failure}, for: maps, install: zork-wheel"
    describe(geo, f"gpu: none\nloads: [{{open: libzork.so.1, {options}}}, {{import: zork.core, {options}}}]")
    report = geo.report("geo", *GPU)
    assert (len(codes(report, "error")), len(codes(report, "warning"))) == (errors, warnings)
    assert text_of(report).count("pip install zork-wheel") == errors + warnings
    assert "GPU" not in text_of(report) and "cannot use the GPU" not in geo.whyload("geo", *GPU).stdout


def test_a_late_import_is_followed(geo):
    geo.add("site/geo/fast.so", {"needs": ["libzork.so.1"]})
    describe(geo, "loads: {at: first-use, import: geo.fast}")
    for command in "check", "test":
        assert codes(geo.report(command, "geo"), "error") == ["library-missing"]
        assert "will not import" not in geo.whyload(command, "geo").stdout
    geo.add("site/geo/fast.so", {})
    assert geo.report("test", "geo")["ok"]


def test_a_real_failure_in_a_function_gets_the_remedy_of_the_packages_file(geo):
    describe(geo, "gpu: none\nloads: {at: first-use, one_of: [libzork.so.8], install: zork-runtime}")
    source = "import ctypes\ndef __getattr__(name):\n    for end in sorted({'', '.8'}):\n        try:\n"
    source += "            return ctypes.CDLL('libzork.so' + end)\n        except OSError as error:\n"
    geo.write("site/geo/__init__.py", source + "            said = error\n    raise RuntimeError(said)\n")
    geo.write("home/main.py", "from geo import zork")
    first = geo.report("test", "main.py")["findings"][0]
    assert "ctypes/__init__.py" not in str(first) and "zork-runtime" in first["fixes"][0]["command"]


def test_one_of_several_must_load(geo):
    describe(geo, "loads: {at: first-use, one_of: [libcore9.so, libcore8.so, libcore7.so, libcore6.so]}")
    for number in 8, 7, 6:
        geo.add(f"site/geo/libcore{number}.so", {"needs": [f"libzork.so.{number}"], "uses": ["zork"]})
    report = geo.report("geo")
    assert codes(report, "error") == ["library-missing"] and "libzork.so.8" in text_of(report)
    geo.env["LD_LIBRARY_PATH"] = str(geo.top / "lib")
    geo.add("lib/libzork.so.7", {})
    assert codes(geo.report("geo"), "error") == ["symbol-missing"]
    geo.add("lib/libzork.so.6", {"defines": ["zork"]})
    assert geo.report("geo", "--strict")["ok"] and geo.report("test", "geo")["ok"]


@pytest.mark.parametrize(
    ("call", "state"),
    [("geo.work()", "passed"), ("geo.fail()", "failed"), ("geo.other()", "not run"), ("import geo.other", "not run")],
)
def test_the_real_call(geo, call, state):
    geo.write("site/geo/__init__.py", WORKER)
    tests = f"tests: [{{name: work, needs: nothing, run: 'import geo; {call}'}}, {{name: kernel, run: '1 / 0'}}]"
    describe(geo, f"caches: GEO_CACHE\ntest_variables: GEO_SMALL=yes\n{tests}")
    before = geo.contents()
    done = geo.whyload("test", "geo", "-v")
    assert re.search(f"{state} +call geo work", done.stdout) and done.returncode == (state == "failed"), done.stdout
    assert geo.contents() == before and "whyload_test" not in done.stdout


WORKER = """import os
def work():
    assert os.environ["GEO_SMALL"] == "yes" and not [name for name in os.environ if "WHYLOAD_VALUE" in name]
    open(os.path.join(os.environ.get("GEO_CACHE", "."), "kernel"), "w").close()
def fail():
    None.work()
"""


def test_a_package_that_is_told_to_leave_the_gpu_alone_is_not_tried_on_it(geo):
    """A package with a device on the CPU runs its tests for the GPU on any machine."""
    loads = "loads: {when: {env.GEO_PLATFORMS: cpu}, stop: true}\ntests: {name: work, run: '1 / 0'}"
    describe(geo, f"traits: cpu-device\nbuilds: {{vendor: intel}}\n{loads}")
    geo.env["OCL_ICD_FILENAMES"] = "libdevice.so"
    assert "ZeroDivisionError" in text_of(geo.report("test", "geo"))
    assert geo.report("test", "geo", env={"GEO_PLATFORMS": "cpu"})["ok"]


def test_a_package_that_another_only_imports_may_never_be_called(geo):
    geo.build({"files": {"site/outer/__init__.py": "import geo", "home/main.py": "import outer, geo"}})
    describe(geo, "loads: [{at: first-use, open: libzork.so.1}, {at: first-use, import: zork}]")
    geo.write("home/mine.py", "import geo")
    for target, severity in ("outer", "warning"), ("main.py", "error"), ("mine", "error"):
        assert codes(geo.report(target), severity) == ["library-missing", "module-missing"]
    describe(geo, "tests: {name: work, needs: nothing, run: '1 / 0'}")
    assert geo.report("test", "outer")["ok"] and not geo.report("test", "main.py")["ok"]


def test_a_warning_of_the_import_is_shown(geo):
    geo.write("site/geo/__init__.py", "import warnings\nwarnings.warn('old')\nwarnings.warn('no fast kernels in use')")
    describe(geo, "import_warnings: '*no fast kernels*'")
    report = geo.report("test", "geo")
    assert codes(report, "warning") == ["import-failed"] and '"no fast kernels in use"' in text_of(report)
    assert "fast kernels" not in geo.whyload("test", "geo", "--markdown").stdout
    describe(geo, "import_warnings: '*something else*'")
    assert geo.report("test", "geo", "--strict")["ok"]


def test_files_that_multiply_or_ask_about_each_other_end(geo):
    doubling = "".join(f"  v{n + 1}: {{all: ['{{v{n}}}{{v{n}}}', '{{v{n}}}']}}\n" for n in range(200))
    describe(geo, f"values:\n  v0: {{all: [a, b]}}\n{doubling}builds: {{vendor: '{{package.geo.vendor}}{{v200}}'}}")
    assert geo.report("geo")["ok"]


def test_no_change_to_a_file_crashes_whyload(geo):
    """Keys and values of the stored sample change places, so that many results pass the schema."""
    geo.build({"files": {"site/sample/__init__.py": "def start(a): pass\nstart('liba.so')\nimport sample.rocm"}})
    geo.build({"files": {"site/sample/about.py": "cuda = '12.4'", "site/sample/rocm.py": ""}})
    pieces = re.split(r'("[^"\n]*"|[\w.-]+)', (STORED / "sample.yaml").read_text())
    texts = [index for index in range(1, len(pieces), 2) if pieces[index].startswith('"')]
    accepted = 0
    for seed in range(40):
        chance, changed = random.Random(seed), pieces[:]
        for index in chance.sample(texts if seed % 4 else range(1, len(pieces), 2), 3):
            changed[index] = chance.choice([pieces[chance.choice(texts)], '""', "[]"])
        geo.write("data/sample.yaml", "".join(changed))
        done = geo.start(WHYLOAD, "sample", "--python", geo.python, *GPU, *["--compile"] * (seed % 2))
        assert done.returncode in (0, 1) or refused(done, "sample.yaml:"), (seed, done.stderr)
        accepted += done.returncode != 2
    assert accepted >= 10


PRELOADER = """import ctypes, os
def _preload_cuda_deps(folder, pattern):
    pass
def _load_global_deps():
    try:
        ctypes.CDLL(os.path.dirname(__file__) + "/lib/libtorch_global_deps.so")
        if "%s" in open("/proc/self/maps").read():
            _preload_cuda_deps("cuda_nvrtc", "libnvrtc.so.*[0-9]")
    except OSError:
        wheels = {"cuda_runtime": "libcudart.so.*[0-9]", "cufft": "libcufft.so.*[0-9]"}
if True:
    _load_global_deps()
"""


@pytest.mark.parametrize(
    ("rpath", "sign", "preloaded"),
    [
        ("$ORIGIN/../../nvidia/cuda_runtime/lib", "cuda_runtime/lib/libcudart.so", {"libnvrtc.so.12"}),
        ("$ORIGIN/../../nvidia/cuda_runtime/lib", "elsewhere/libcudart.so", set()),
        ("$ORIGIN", "libcudart.so", {"libcufft.so.11"}),
    ],
)
def test_each_branch_of_a_retry_preloads_its_own_libraries(geo, rpath, sign, preloaded):
    geo.write("data/README", "")
    geo.write("site/torch/__init__.py", PRELOADER % sign)
    geo.add("site/torch/lib/libtorch_global_deps.so", {"needs": ["libcudart.so.12"], "rpath": rpath})
    for path in "cuda_runtime/lib/libcudart.so.12", "cuda_nvrtc/lib/libnvrtc.so.12", "cufft/lib/libcufft.so.11":
        geo.add(f"site/nvidia/{path}", {})
    report = geo.report("torch")
    loaded = {item["name"].rpartition("/")[2] for item in report["objects"]}
    assert report["ok"] and loaded & {"libnvrtc.so.12", "libcufft.so.11"} == preloaded


def test_a_library_for_first_use_is_not_blamed_for_an_error_of_the_import(geo):
    describe(geo, "loads: [{at: first-use, open: libspare.so.1, failure: warning}]")
    tries = "import ctypes\ntry: ctypes.CDLL(eval('\"libspare.so.1\"'))\nexcept OSError: pass\n"
    geo.add("site/geo/__init__.py", tries + "eval('len').exported = True")
    assert codes(geo.report("test", "geo"), "error") == ["import-failed"]
