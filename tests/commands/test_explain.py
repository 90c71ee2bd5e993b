"""`whyload explain` on text alone. The expected codes in the two .jsonl files are model-labelled."""

import gzip
import itertools
import json
import lzma
import os
import random
import re
import subprocess
import textwrap
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
MESSAGES = [json.loads(line) for line in (PROJECT / "tests/commands/messages.jsonl").read_text("utf-8").splitlines()]
PUBLIC = [json.loads(line) for line in (PROJECT / "tests/commands/public_messages.jsonl").open(encoding="utf-8")]
PAGES = sorted((PROJECT / "docs/codes").glob("*.md"))
SIGNATURES = [
    line.split("\t")
    for line in (PROJECT / "data/signatures.tsv").read_text("utf-8").splitlines()
    if line and not line.startswith("#")
]

SITE = "/home/ada/env/lib/python3.6/site-packages"
ERROR = "ImportError: libcublas.so.10.0: cannot open shared object file: No such file or directory"
TRACEBACK = f"""\
Traceback (most recent call last):
  File "train.py", line 1, in <module>
    import tensorflow as tf
  File "{SITE}/tensorflow/__init__.py", line 24, in <module>
    from tensorflow.python import pywrap_tensorflow
{ERROR}

Failed to load the native TensorFlow runtime.
"""
NOISE = "12:00:01 INFO epoch 3 step 1200 loss=0.4312 lr=0.0003 checkpoint saved\n"


def run(*words, data=b""):
    done = subprocess.run(
        [os.environ["WHYLOAD"], "explain", *words], input=data, capture_output=True, timeout=60, check=False
    )
    assert done.returncode in (0, 1), done.stderr
    return done.stdout.decode("utf-8")


def explain(text):
    data = text.encode() if isinstance(text, str) else text
    return json.loads(run("--text-only", "--json", "-", data=data))["findings"]


def commands(finding):
    return [fix["command"] for fix in finding["fixes"] if fix.get("command")]


def assert_cublas(findings):
    assert [(f["code"], f["libraries"]) for f in findings] == [("library-missing", ["libcublas.so.10.0"])]
    assert "CUDA 10.0" in findings[0]["message"]


@pytest.mark.parametrize("case", MESSAGES, ids=lambda case: case["text"][-50:])
def test_message(case):
    findings = explain(case["text"])
    assert [f["code"] for f in findings] == case["codes"].split()
    for finding in findings:
        assert case["mentions"] in json.dumps(finding, ensure_ascii=False)
        assert (finding["severity"] == "note") == (finding["code"] == "harmless")
        assert "ln -s" not in json.dumps(finding["fixes"])


@pytest.mark.parametrize("case", PUBLIC, ids=lambda case: case["source"])
def test_public_message(case):
    """Each comes from the GitHub thread that it names, with the user's name taken out of its paths."""
    first = explain(case["text"])[0]
    assert {first["code"], *(first.get("or", []) if "mentions" in case else [])} & set(case["codes"].split("|"))
    # Evidence that only quotes the log would name anything.
    told = [first["message"], first["fixes"], [line for line in first["evidence"] if "first error" in str(line)]]
    assert case.get("mentions", "").lower() in json.dumps(told, ensure_ascii=False).lower()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["plain", "bom"])
def test_encodings(encoding, mark):
    assert_cublas(explain((mark + NOISE * 2000 + "größe\n" + TRACEBACK).replace("\n", "\r\n").encode(encoding)))


def test_utf16_appended_to_utf8():
    assert_cublas(explain((NOISE * 10).encode() + TRACEBACK.encode("utf-16")))


def test_windows_code_page_gives_valid_json():
    text = 'OSError: [WinError 126] 找不到指定的模块。 Error loading "C:\\net\\torch\\nvrtc64_120_0.dll" or one of its'
    assert [f["libraries"] for f in explain(text.encode("gbk"))] == [["nvrtc64_120_0.dll"]]


def test_colours_and_timestamps():
    coloured = TRACEBACK.replace("libcublas", "\x1b[1;31mlibcublas\x1b[0m")
    assert_cublas(explain("".join(f"2025-03-01T10:00:00Z [rank0]: {line}\n" for line in coloured.splitlines())))


@pytest.mark.parametrize("indent", [None, 1])
def test_notebook(indent):
    coloured = TRACEBACK.replace("ImportError: ", "\x1b[0;31mImportError\x1b[0m:\n")
    findings = explain(json.dumps({"outputs": [{"traceback": [coloured]}]}, indent=indent))
    assert_cublas(findings)
    assert "whyload tensorflow" in commands(findings[0])


@pytest.mark.parametrize("width", [20, 35, 50, 72])
def test_mail(width):
    assert_cublas(explain(textwrap.fill(ERROR, width, initial_indent="> > ", subsequent_indent="> > ")))


def test_console_cuts_words():
    for at in range(len("ImportError: "), ERROR.index("shared")):
        assert_cublas(explain(ERROR[:at] + "\r\n" + ERROR[at:]))


def test_lines_with_one_cause_merge():
    names = [f"lib{stem}.so.10.0" for stem in ("cudart", "cublas", "cufft", "curand", "cusolver")] + ["libcudnn.so.7"]
    lines = [f"Could not dlopen library '{name}'; dlerror: {name}: cannot open shared object file" for name in names]
    (finding,) = explain("\n".join([*lines, "Cannot dlopen some GPU libraries. Skipping registering GPU devices..."]))
    assert finding["libraries"] == names
    assert "CUDA 10.0 and cuDNN 7" in finding["message"]


def test_separate_causes_stay_apart_and_errors_come_first():
    findings = explain("Unable to register cuBLAS factory\n" + TRACEBACK + "libdevice not found at ./libdevice.10.bc")
    assert [f["code"] for f in findings] == ["library-missing", "libdevice-missing", "harmless"]


def test_listed_source_is_not_a_message():
    listing = (
        '    239     raise AssertionError("Torch not compiled with CUDA enabled")\n--> 247 torch._C._cuda_init()\n'
    )
    assert [f["code"] for f in explain(listing + "RuntimeError: Found no NVIDIA driver on your system")] == [
        "driver-missing"
    ]


@pytest.mark.parametrize("edge", [1 << 16, 1 << 19])
def test_message_across_a_buffer_edge(edge):
    for back in range(0, 100, 9):
        assert_cublas(explain("." * (edge - back) + "\n\x1b[31m" + ERROR + "\n" + NOISE * 50))


def test_text_shows_where_in_a_long_log():
    text = " ".join(run("--text-only", "-", data=(NOISE * 999 + ERROR).encode()).split())
    assert text.startswith("error[library-missing]:")
    assert f"{ERROR} (line 1000)" in text


def test_long_log():
    assert_cublas(explain((NOISE * 1000 + TRACEBACK).encode() * 500))


def test_endless_line():
    assert_cublas(explain(b"x" * 20_000_000 + b" " + ERROR.encode() + b" " + b"y" * 20_000_000))


def test_endless_variety_gives_a_short_answer():
    (finding,) = explain("".join(f"libpart{i}.so: cannot open shared object file\n" for i in range(50_000)))
    assert len(json.dumps(finding)) < 10_000


@pytest.mark.parametrize("data", [b"", NOISE.encode(), random.Random(1).randbytes(300_000)], ids=len)
def test_unknown_text(data):
    assert explain(data) == []


def test_only_plain_names_reach_a_command():
    text = (
        "File \"/e/site-packages/$(id);x/a.py\", line 1, in <module>\nModuleNotFoundError: No module named '--a;b`c`'"
    )
    (finding,) = explain(text)
    assert all(re.fullmatch(r"[\w .-]+", command) and " --a" not in command for command in commands(finding))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page(page):
    text = page.read_text("utf-8")
    assert text.startswith(f"# {page.stem}\n\n    "), "the error that people search for comes first"
    assert max(map(len, text.splitlines())) <= 80
    assert run(page.stem).strip() == text.strip()


def test_every_code_of_a_signature_has_a_page():
    codes = {code for field, text in SIGNATURES if field == "codes" for code in text.split()}
    assert codes <= {page.stem for page in PAGES}


def wordings(pattern):
    parts = [part.split("|") for part in re.split("[<>]", pattern)]
    return ["".join(choice) for choice in itertools.product(*parts)]


def test_signatures_are_well_formed():
    """The program passes over a faulty row in silence."""
    entries = [text for field, text in SIGNATURES if field == "signature"]
    assert len(entries) == len(set(entries))
    known = {*entries, *(page.stem for page in PAGES), "*", "**"}
    fields = "signature match when codes severity after message note cause fix run avoid install module settle like"
    fields += " gives reach provider ranked"
    for field, text in SIGNATURES[1:]:
        assert field in fields.split()
        if field == "match" and not text.startswith("{other}Error:"):
            for wording in wordings(text):
                runs = re.split(r"\{(?:lib|by|symbol|name|other|version|wanted|number|spec)\??\}|[*~]", wording)
                assert "{" not in "".join(runs), wording
                assert max(len(re.sub("[^A-Za-z0-9]", "", words)) for words in runs) >= 8, wording
        elif field in ("when", "like", "after"):
            assert set(text.split(":")[0].split()) <= known, text
        elif field == "codes":
            assert len(text.split()) <= 4, text


def test_the_last_error_is_read_after_any_number_of_others():
    warnings = "".join(f"libpart{i}.so: cannot open shared object file\n" for i in range(500))
    findings = explain(warnings + ERROR)
    assert ["libcublas.so.10.0"] in [finding["libraries"] for finding in findings]
    assert "more such messages" in json.dumps(findings)


COLOURED = ERROR.replace("ImportError: ", "\x1b[1;35mImportError\x1b[0m: \x1b[35m")


@pytest.mark.parametrize(
    "text",
    [
        *(COLOURED.replace("\x1b", spelling) for spelling in ("", "^[", "#033", "\u241b", "\\033")),
        json.dumps({"log": json.dumps({"traceback": ["x\n" + COLOURED]})}),
        f'<pre><span class="error">ImportError</span>:&nbsp;&quot;{ERROR[13:].replace(":", "&#x27;:", 1)}<br></pre>',
    ],
)
def test_pasted_and_escaped(text):
    assert_cublas(explain(text))


def test_compressed_logs():
    log = (NOISE * 5000 + TRACEBACK).encode()
    half = len(log) - 200
    assert_cublas(explain(gzip.compress(log[:half]) + gzip.compress(log[half:])))
    assert_cublas(explain(subprocess.run(["zstd"], input=log, capture_output=True, check=True).stdout))
    for data, words in (gzip.compress(log)[:-30], "truncated"), (lzma.compress(log), "xz"):
        done = subprocess.run([os.environ["WHYLOAD"], "explain", "-"], input=data, capture_output=True)
        assert done.returncode == 2 and words in done.stderr.decode()


@pytest.mark.parametrize("reason", ["Access is denied.", "The parameter is incorrect.", "Falscher Parameter."])
def test_not_every_dll_failure_is_126(reason):
    (finding,) = explain(f"ImportError: DLL load failed while importing _core: {reason}")
    assert "126" not in finding["message"]


def test_no_command_holds_a_placeholder():
    assert not [text for field, text in SIGNATURES if field == "run" and re.search(r"\b(PACKAGE|MODULE|IMAGE)\b", text)]


def test_a_frame_of_a_compiled_module_is_not_the_users_code():
    log = (
        'Traceback (most recent call last):\n  File "main.py", line 1, in <module>\n    import kit\n'
        '  File "kit\\fields.py", line 52, in init kit.fields\nImportError: cannot import name fetch\n'
    )
    assert "kit wants fetch" in run(data=log.encode())
