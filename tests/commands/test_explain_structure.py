"""`explain` reads who asked whom, and on which system, before any particular message."""

import json

import pytest
from test_explain import commands, explain

SITES = {
    "linux": "/home/u/env/lib/python3.11/site-packages/",
    "macos": "/Users/u/env/lib/python3.11/site-packages/",
    "windows": "D:\\AI tools\\python_embeded\\Lib\\site-packages\\",
}


def traceback(error, *frames, system="linux"):
    lines = ["Traceback (most recent call last):", '  File "train.py", line 1, in <module>', "    import app"]
    for frame in frames:
        path, _, function = frame.partition(" ")
        path = SITES[system] + (path.replace("/", "\\") if system == "windows" else path)
        lines += [f'  File "{path}", line 3, in {function or "<module>"}', "    work()"]
    return "\n".join([*lines, error])


@pytest.mark.parametrize("system", SITES)
@pytest.mark.parametrize(
    "error, inner",
    [
        ("ImportError: cannot import name 'fetch' from 'kit.files' (/e/site-packages/kit/files.py)", []),
        ("ModuleNotFoundError: No module named 'kit.ops'", []),
        ("AttributeError: module 'kit' has no attribute 'fetch'", ["kit/__init__.py __getattr__"]),
        ("ValueError: a revision must be given", ["kit/layer.py __init__"]),
    ],
)
def test_the_importer_and_the_provider(system, error, inner):
    (finding,) = explain(traceback(error, "app/__init__.py", "addon/deep/part.py", *inner, system=system))
    assert finding["code"] == "package-mismatch" and "addon" in finding["message"] and "kit" in finding["message"]
    assert commands(finding) == ["whyload fix app"]


def test_a_package_that_lacks_its_own_part():
    (finding,) = explain(traceback("ImportError: cannot import name 'x' from 'kit.core'", "kit/__init__.py"))
    assert finding["code"] == "package-damaged"


def test_the_users_own_import():
    (finding,) = explain(traceback("ImportError: cannot import name 'x' from 'kit' (/e/site-packages/kit/__init__.py)"))
    assert finding["message"].startswith("your code wants x") and commands(finding) == ["whyload fix train.py"]


def test_no_check_is_offered_for_what_fails_after_the_import():
    text = traceback("TypeError: f() got an unexpected keyword argument 'proxies'", "addon/client.py connect")
    (finding,) = explain(text.replace("import app", "main()"))
    assert finding["code"] == "package-mismatch" and commands(finding) == []


@pytest.mark.parametrize("frames", [[], ["kit/layer.py forward"], ["addon/x.py run", "kit/layer.py forward"]])
def test_an_ordinary_exception_is_not_blamed_on_versions(frames):
    assert explain(traceback("ValueError: shapes differ", *frames)) == []


@pytest.mark.parametrize("system, wanted", [("linux", "apt-get"), ("macos", "xcode-select"), ("windows", "winget")])
def test_commands_suit_the_system(system, wanted):
    (finding,) = explain(traceback("RuntimeError: Failed to find C compiler.", "kit/build.py make", system=system))
    offered = {word for word in ("apt-get", "xcode-select", "winget") if word in json.dumps(finding)}
    assert offered == {wanted}


@pytest.mark.parametrize(
    "system, command", [("linux", "python -m pip install triton"), ("windows", "whyload install triton-windows")]
)
def test_triton(system, command):
    (finding,) = explain(traceback("ModuleNotFoundError: No module named 'triton'", "addon/core.py", system=system))
    assert commands(finding)[0] == command


def test_an_embedded_python_is_named_in_commands():
    (finding,) = explain(traceback("ModuleNotFoundError: No module named 'cv2'", "addon/core.py", system="windows"))
    assert commands(finding)[0] == ".\\python_embeded\\python.exe -m pip install opencv-python"


def test_a_linker_names_the_library_that_is_needed():
    (finding,) = explain(
        "ld: warning: libgomp.so.1, needed by bin/libggml.so, not found (try using -rpath or -rpath-link)\n"
        "ld: bin/libggml.so: undefined reference to `GOMP_barrier@GOMP_1.0'\nERROR: Failed building wheel for llama"
    )
    assert finding["libraries"] == ["libgomp.so.1"]


def test_the_major_version_of_tensorrt_is_kept():
    (finding,) = explain("ImportError: libnvinfer.so.8: cannot open shared object file")
    assert '"tensorrt==8.*"' in commands(finding)[0]


def test_a_plugin_is_named():
    frame = 'File "F:\\ComfyUI\\custom_nodes\\Fancy-Node\\nodes.py", line 1, in <module>\n    from kit import x\n'
    (finding,) = explain(frame + "ImportError: cannot import name 'x' from 'kit'")
    assert finding["message"].startswith("Fancy-Node wants x")


@pytest.mark.parametrize(
    "error, words",
    [
        ("TypeError: unsupported operand type(s) for |: 'type' and 'NoneType'", "newer Python than 3.11"),
        ("ImportError: cannot import name 'Mapping' from 'collections'", "older Python than 3.11"),
        ("PackageNotFoundError: No package metadata was found for bitsandbytes", "not installed"),
    ],
)
def test_what_python_itself_lacks(error, words):
    (finding,) = explain(traceback(error, "app/__init__.py"))
    assert words in finding["message"]


@pytest.mark.parametrize(
    "error",
    ["No module named 'kit.ops'; 'kit' is not a package", "AttributeError: module 'kit' has no attribute 'run'"],
)
def test_a_script_with_the_name_of_a_package(error):
    (finding,) = explain(f'  File "/home/u/kit.py", line 1, in <module>\n    import kit.ops\n{error}')
    assert finding["code"] == "module-shadowed" and "kit.py" in finding["message"]


def test_a_checkout_that_was_never_built():
    frame = '  File "/home/u/kit/kit/layers.py", line 1, in <module>\n    from kit import _C\n'
    (finding,) = explain(frame + "ImportError: cannot import name '_C' from 'kit' (/home/u/kit/kit/__init__.py)")
    assert "source directory" in finding["message"]


def test_a_build_from_a_repository_is_not_replaced_from_the_index():
    (finding,) = explain("Running command git clone -q https://example.org/kit\nERROR: Failed building wheel for kit")
    assert finding["code"] == "build-failed" and commands(finding) == ["whyload --compile"]


def test_an_installers_options_are_not_the_package():
    (finding,) = explain("ImportError: this needs more: pip install -U -i https://example.org/simple/ kit")
    assert "needs kit," in finding["message"]


def test_a_retry_that_succeeded_is_not_the_cause():
    retry = "WARNING: Retrying (Retry(total=4)) after connection broken by 'NewConnectionError': /simple/kit/\n"
    findings = explain(retry + "kit.c:1:1: error: expected a name\nERROR: Failed building wheel for kit")
    assert [finding["code"] for finding in findings] == ["build-failed"]


@pytest.mark.parametrize("error", ["Fatal Python error: Segmentation fault", "NameError: name 'x' is not defined"])
def test_a_failure_with_no_known_cause_is_only_a_warning(error):
    """`whyload test` takes errors from the text in place of its own account, which says more."""
    (finding,) = explain(traceback(error, "app/__init__.py"))
    assert (finding["code"], finding["severity"]) == ("import-failed", "warning")


HEALTHY = """\
WARNING: Retrying (Retry(total=4)) after connection broken by 'ReadTimeoutError': /simple/kit/
Building wheel for kit (pyproject.toml): finished with status 'done'
Successfully installed kit-1.0
GPU available: True (cuda), used: True
TPU available: False, using: 0 TPU cores
No ROCm runtime is found, using ROCM_HOME='/opt/rocm'
NCCL INFO NET/IB : No device found.
NCCL INFO GPU Direct RDMA not available for HCA 0
CUDA graphs are not available in eager mode
no checkpoint given; 2 GPUs available
Could not find a checkpoint. Training from the start on the GPU
[WARNING] async_io requires the dev libaio .so object and headers but these were not found.
Sage Attention is not installed, using the default
Requirement already satisfied: numpy>=1.17 in ./lib/python3.11/site-packages (from kit) (1.26.4)
"""


@pytest.mark.parametrize("text", [HEALTHY, *HEALTHY.splitlines()[1:]], ids=lambda text: text[:30])
def test_a_working_program_has_no_error(text):
    assert [finding["message"] for finding in explain(text) if finding["severity"] == "error"] == []


@pytest.mark.parametrize(
    "error, code",
    [
        ("ModuleNotFoundError: No module named 'kit'", "module-missing"),
        ("ImportError: cannot import name 'x' from 'kit' (/e/site-packages/kit/__init__.py)", "package-mismatch"),
    ],
)
def test_a_file_deep_in_a_project_may_have_the_name_of_a_package(error, code):
    (finding,) = explain(f'  File "/home/u/app/backends/kit.py", line 1, in <module>\n    from kit import x\n{error}')
    assert finding["code"] == code


def test_a_word_of_a_sentence_is_not_offered_as_a_package():
    assert explain("RuntimeError: Failed to build engine from the network") == []


@pytest.mark.parametrize(
    "start, offered",
    [
        ("Collecting kit", True),
        ("Processing ./other-1.0-py3-none-any.whl\nCollecting kit", True),
        ("Collecting other", False),
        ("Processing ./submodules/kit", False),
        ("Processing c:\\work\\kit", False),
        ("Running command git clone https://example.org/kit", False),
    ],
)
@pytest.mark.parametrize("error", ["error: it broke", "error: Microsoft Visual C++ 14.0 or greater is required"])
def test_only_a_package_from_an_index_is_offered_by_its_name(start, error, offered):
    (finding,) = explain(f"{start}\n{error}\nERROR: Failed building wheel for kit")
    assert ("whyload install kit" in str(finding["fixes"])) == offered


def test_a_name_that_was_sought_outside_the_installed_packages():
    error = "ImportError: cannot import name 'x' from 'kit' (/home/u/work/kit.py)"
    (finding,) = explain(traceback(error, "app/__init__.py"))
    assert finding["code"] == "module-shadowed" and "/home/u/work/kit.py" in finding["message"]


def test_a_warning_does_not_hide_the_error_that_stopped_the_program():
    warning = "12:00:01.5: W loader.cc:64] libcudart.so.11.0: cannot open shared object file\n"
    findings = explain(warning + traceback("AttributeError: module 'kit.io' has no attribute 'run'"))
    told = [(finding["code"], finding["severity"]) for finding in findings]
    assert told == [("package-mismatch", "error"), ("library-missing", "warning")]


@pytest.mark.parametrize("frames", [[], ["kit/audio.py load"]], ids=["no module", "after the import"])
def test_no_check_is_offered_that_would_not_see_the_library(frames):
    error = "OSError: libpart.so.1: cannot open shared object file"
    (finding,) = explain(traceback(error, *frames).replace("import app", "main()"))
    assert commands(finding) == [] and "whyload run --" in str(finding["fixes"])


def test_numpy_is_held_back_only_where_it_is_the_newer():
    (finding,) = explain("RuntimeError: module compiled against API version 0x10 but this version of numpy is 0xd")
    assert "numpy<2" not in str(finding["fixes"])


def test_only_the_missing_module_has_a_stand_in():
    error = "AttributeError: module 'collections' has no attribute 'Mapping'"
    assert commands(explain(traceback(error, "scipy/__init__.py"))[0]) == ["whyload fix scipy"]
    error = "ModuleNotFoundError: No module named 'distutils'"
    assert commands(explain(traceback(error, "scipy/__init__.py"))[0]) == ["python -m pip install setuptools"]


def test_an_exception_of_any_class_during_an_import():
    (finding,) = explain(traceback("kit.scanner.ScannerError: mapping values are not allowed", "app/__init__.py"))
    assert "app raised kit.scanner.ScannerError" in finding["message"]


def test_a_harmless_note_is_not_the_answer_to_an_exception():
    findings = explain("oneDNN custom operations are on.\n" + traceback("ValueError: shapes differ", "kit/a.py run"))
    assert [finding["code"] for finding in findings] == ["undecided", "harmless"]


@pytest.mark.parametrize("start, offered", [("", []), ("Traceback (most recent call last):\n", ["whyload fix run.py"])])
def test_only_the_script_that_was_started_is_a_target(start, offered):
    frame = '  File "/home/u/{}.py", line 1, in <module>\n    from {} import x\n'
    text = start + frame.format("run", "deep.part") + frame.format("deep/part", "kit.io")
    (finding,) = explain(text + "ImportError: cannot import name 'x' from 'kit.io'")
    assert commands(finding) == offered


def test_a_probe_of_a_build_that_succeeded():
    assert explain("collect2: error: ld returned 1 exit status\nSuccessfully installed kit-1.0") == []


@pytest.mark.parametrize("header, checked", [("portaudio.h", False), ("kit/pose.h", False), ("cublas_v2.h", True)])
def test_the_compilers_are_checked_only_for_the_toolkits_headers(header, checked):
    (finding,) = explain(f"a.c:9:10: fatal error: {header}: No such file or directory\ncompilation terminated.")
    assert finding["code"] == "headers-missing" and ("whyload --compile" in commands(finding)) == checked


@pytest.mark.parametrize("error", ["ImportError: cannot import name 'x' from 'app'", "ValueError: no input"])
@pytest.mark.parametrize("outer", [SITES["linux"] + "kit/files.py", "/usr/lib/python3.11/tempfile.py"])
def test_a_file_of_the_users_that_a_package_imported(outer, error):
    text = f'  File "{outer}", line 1, in <module>\n    from random import Random\n'
    text += '  File "/home/u/random.py", line 1, in <module>\n    work()\n'
    (finding,) = explain(text + error)
    assert finding["code"] == "module-shadowed" and "random.py" in finding["message"]


def test_a_checkout_that_a_package_uses_hides_nothing():
    text = f'  File "{SITES["linux"]}app/files.py", line 1, in <module>\n    import kit\n'
    text += '  File "/home/u/kit/kit/__init__.py", line 1, in <module>\n    import other\n'
    assert [f["code"] for f in explain(text + "ModuleNotFoundError: No module named 'other'")] == ["module-missing"]


@pytest.mark.parametrize(
    "frame", ['  File "<stdin>", line 1, in <module>', "Cell In[2], line 1\n----> 1 from kit import x"]
)
def test_a_name_that_was_typed_may_be_misspelt(frame):
    (finding,) = explain(frame + "\nImportError: cannot import name 'x' from 'kit'")
    assert "misspelt" in finding["message"]


def test_a_package_that_is_collected_after_the_failure_is_not_blamed():
    (finding,) = explain(f"Collecting kit\n{'  working' * 20}\nerror: subprocess-exited-with-error\nCollecting other")
    assert commands(finding) == ["whyload install kit"]


def test_a_command_that_the_program_ran_is_not_advice():
    (finding,) = explain("RuntimeError: Couldn't install kit.\nCommand: python -m pip install kit\nError code: 1")
    assert finding["code"] == "build-failed"


def test_a_projects_lib_directory_is_not_pythons():
    text = '  File "D:\\work\\lib\\net.py", line 1, in <module>\n    import tools\n'
    text += '  File "D:\\work\\tools.py", line 1, in <module>\n    import kit\n'
    assert [f["code"] for f in explain(text + "ModuleNotFoundError: No module named 'kit'")] == ["module-missing"]


def likeliest(finding):
    return [line for line in finding["evidence"] if "likely" in json.dumps(line)]


@pytest.mark.parametrize(
    "error",
    [
        "AttributeError: module 'kit' has no attribute 'run'",
        "ImportError: cannot import name 'run' from 'kit'",
        "ModuleNotFoundError: No module named 'kit.run'",
    ],
)
def test_no_version_is_blamed_where_a_file_may_hide_the_package(error):
    for text in error, traceback(error):
        (finding,) = explain(text)
        assert not likeliest(finding) and "print(kit.__file__)" in commands(finding)[0]
    assert likeliest(explain(traceback(error, "addon/part.py"))[0])


@pytest.mark.parametrize(
    "module, name, code, words",
    [
        ("numpy", "array", "module-shadowed", "every version"),
        ("numpy", "trapz", "package-mismatch", "does not have it"),
        ("random", "randint", "module-shadowed", "hides random"),
        ("time", "clock", "package-mismatch", "older Python"),
        ("utils", "load", "module-shadowed", "the program itself"),
        ("kit._C", "forward", "package-damaged", "built without"),
    ],
)
def test_who_lacks_a_name_tells_why(module, name, code, words):
    (finding,) = explain(f"AttributeError: module '{module}' has no attribute '{name}'")
    assert finding["code"] == code and words in finding["message"]


def test_a_prefix_on_every_line():
    lines = ['  File "/e/site-packages/addon/part.py", line 3, in <module>', "    from kit.io import run"]
    (finding,) = explain("".join(f"[rank0]: {line}\n" for line in [*lines, "ImportError: cannot import name run"]))
    assert finding["message"].startswith("addon wants run from kit.io")


@pytest.mark.parametrize(
    "error, words",
    [
        ("RuntimeError: mat1 and mat2 shapes cannot be multiplied (64x784 and 128x10)", "sizes"),
        ("RuntimeError: expected scalar type Half but found Float", "dtype"),
        ("RuntimeError: CUDA error: invalid resource handle", "context"),
        ("RuntimeError: CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`", "memory is full"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'train.csv'", "did not find a file"),
        ("KeyError: 'label'", "own code"),
    ],
)
def test_an_error_of_the_program_is_told_as_that(error, words):
    (finding,) = explain(traceback(error).replace("import app", "main()") + "\nChildFailedError:")
    assert (finding["code"], finding["severity"], commands(finding)) == ("undecided", "warning", [])
    assert words in finding["message"]


@pytest.mark.parametrize("text", ["Fatal Python error: Aborted", "RuntimeError: No NVIDIA GPU found"])
def test_no_cause_is_likely_where_the_text_does_not_say_why(text):
    (finding,) = explain(text)
    assert not likeliest(finding) and "maybe" in json.dumps(finding["evidence"])


@pytest.mark.parametrize(
    "spec, listed, words",
    [
        ("kit==3.0", "1.0, 1.5, 2.0", "newest version that the index has for this Python and system is 2.0"),
        ("kit>2.0", "1.0, 2.0", "newest version that the index has for this Python and system is 2.0"),
        ("kit>=10,<11", ", ".join(f"9.{n}" for n in range(200)), "is 9.199"),
        ("kit==0.9", "1.0, 1.5, 2.0", "oldest version that the index has for this Python and system is 1.0"),
        ("kit<1.0", "1.0, 2.0", "oldest version that the index has for this Python and system is 1.0"),
        ("kit>2.0", "1.0, 2.0, 2.1rc1", "only a pre-release of kit (2.1rc1)"),
        ("kit==3.0", "1.0, 2.0, 2.1rc1", "newest version"),
        ("kit==1.2", "1.0, 1.5, 2.0", "has no kit==1.2"),
        ("kit==10", ", ".join(f"9.{n}" for n in range(2000)), "has no kit==10"),
    ],
    ids=lambda value: value[:20],
)
def test_the_versions_that_pip_lists_say_which_way_to_go(spec, listed, words):
    (finding,) = explain(
        f"ERROR: Could not find a version that satisfies the requirement {spec} (from versions: {listed})\n"
        f"ERROR: No matching distribution found for {spec}\n"
    )
    assert words in finding["message"]
