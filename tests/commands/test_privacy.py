"""No format shows a credential, or a variable that does not bear on loading; and nothing else is lost to that."""

import json

import pytest

SECRET = "Zq81xT4mVb7Lw2Rk9Ys3"


def in_every_format(machine, *words, **options):
    forms = [[], ["--json"]] + [["--markdown"]] * (words[0] in ("check", "test"))
    texts = [(done := machine.whyload(*words, *form, "-v", **options)).stdout + done.stderr for form in forms]
    assert not [text for text in texts if SECRET in text]
    return texts


ADDRESSES = [
    f"https://me:{SECRET}@files.example/geo-1.0-py3-none-any.whl",
    f"https://me:a/b@{SECRET}@files.example/geo-1.0-py3-none-any.whl",
    f"https://files.example/geo-1.0-py3-none-any.whl?token={SECRET}",
    f"https://files.example/t/{SECRET}/geo-1.0-py3-none-any.whl",
]


@pytest.mark.parametrize("address", ADDRESSES)
def test_the_address_of_a_package_is_used_and_not_shown(broken, address):
    broken.add_package("geo 1.0", {"owns": ["geo.so"], "lost": ["libzork.so.1"]})
    broken.add("site/geo-1.0.dist-info/direct_url.json", json.dumps({"url": address, "archive_info": {}}))
    broken.add("site/pip/__main__.py", "import sys; print(sys.argv[-1])")
    command = json.loads(in_every_format(broken, "check", "geo")[1])["findings"][0]["fixes"][0]["command"]
    assert broken.start("sh", "-c", command).stdout == f"geo @ {address}\n"


def test_the_address_in_a_requirement(broken):
    broken.add("site/app.py", "import helper")
    broken.add_package("app 1", {"owns": ["app.py"], "requires": [f"helper @ {ADDRESSES[0]}"]})
    assert all("METADATA" in text and "pip install" not in text for text in in_every_format(broken, "check", "app"))


@pytest.mark.parametrize(
    "line",
    [
        f"export HF_TOKEN={SECRET} LD_LIBRARY_PATH=$HOME/zork/lib",
        f"KEY={SECRET} LD_LIBRARY_PATH=$HOME/zork/lib # {SECRET}",
        f"export LD_LIBRARY_PATH=$(vault read --token {SECRET}):$HOME/zork/lib",
        f'eval "$(tool {SECRET})" {SECRET}',
        f"export LD_LIBRAY_PATH=`tool {SECRET}`",
    ],
)
def test_a_line_of_a_startup_file(broken, line):
    broken.add("home/.bashrc", line + "\n")
    texts = in_every_format(broken, "check", "geo") + in_every_format(broken, "check", "geo", "--env-from", "terminal")
    assert any(".bashrc" in text for text in texts + in_every_format(broken, "env", "geo"))


def test_a_line_of_a_dotenv_file_and_a_variable_on_the_command_line(broken):
    broken.add("home/.env", f'LD_LIBRARY_PATH="LD_LIBRARY_PATH:/opt" # {SECRET}\n')
    texts = in_every_format(broken, "check", "geo", "--env-from=file:.env", f"--env=KEY={SECRET}", "--env=CUDA_HOME=/c")
    assert all("env-typo" in text and "--env CUDA_HOME=/c" in text for text in texts)


def test_a_line_of_source(broken):
    broken.add("home/train.py", f"import ctypes\nprint(ctypes.CDLL('libzork.so.1'), '{SECRET}')  # {SECRET}")
    assert all("ctypes.CDLL('libzork.so.1')" in text for text in in_every_format(broken, "check", "train.py"))


@pytest.mark.parametrize(
    ("value", "quoted"),
    [
        (SECRET, "value"),
        (f"-----BEGIN-----\n{SECRET}\n-----END-----", "repr(value)"),
        (f"postgres://app:{SECRET}@db/main", "value.split(':')[2].split('@')[0]"),
        ("", f"'https://app:{SECRET}@db/main'"),
        ("", f"'host=db password={SECRET}'"),
    ],
)
def test_an_exception(broken, value, quoted):
    broken.add("site/app.py", f"import os\nvalue = os.environ['ANYTHING']\nraise ValueError('cannot use ' + {quoted})")
    text, _, public = in_every_format(broken, "test", "app", env={"ANYTHING": value})
    in_every_format(broken, "fix", "app", "--yes", env={"ANYTHING": value})
    assert "ValueError: cannot use" in text and "ValueError" in public and "cannot use" not in public


def test_a_log(broken):
    line = f"TOKEN={SECRET} {ADDRESSES[2]} ImportError: libx.so.1: cannot open shared object file: No such file"
    assert all("libx.so.1" in text for text in in_every_format(broken, "explain", "--text-only", line))


def test_what_a_variable_merely_shares_with_a_file_or_a_package_stays(broken):
    broken.add("site/geometry.py", "raise ValueError(f'geometry needs {__file__} and torch==2.5.1, code=35')")
    env = {"PROJECT": "geometry", "PLACE": "site-packages", "DEBUG": "1"}
    said = broken.report("test", "geometry", env=env)["steps"][0]["error"]
    assert said == f"ValueError: geometry needs {broken.site}/geometry.py and torch==2.5.1, code=35"


@pytest.mark.parametrize(("user", "hidden"), [("jsmith", True), ("nvidia", False), ("geo", False), ("al", True)])
def test_markdown_names_no_user_and_mangles_no_name(broken, user, hidden):
    broken.add_package("geo 1.0", {"owns": ["geo.so"]})
    broken.add_package("nvidia-cublas-cu12 12", {"owns": []})
    env = {"USER": user, "KEY": SECRET, "CUDA_HOME": f"/data/{SECRET}"}
    env["LD_LIBRARY_PATH"] = f"/scratch/{user}_runs/local:/usr/local/nvidia/lib:/home/mary/lib"
    text = broken.whyload("geo", "--markdown", env=env).stdout
    shown = "<user>" if hidden else user
    assert f"=/scratch/{shown}_runs/local:/usr/local/nvidia/lib:/home/<user>/lib" in text
    assert "nvidia-cublas-cu12" in text and "geo 1.0" in text and "~/zork/lib" in text and SECRET not in text


@pytest.mark.parametrize("command", ["python train.py", "srun python train.py", "apptainer exec a.sif python train.py"])
def test_a_variable_that_a_job_sets_for_one_command(broken, command):
    broken.add("home/train.py", "import geo")
    broken.add("home/job.sh", f"#!/bin/sh\npython train.py\nHF_TOKEN={SECRET} {command}\n")
    assert all(
        "libzork" in text for words in ("check", "snapshot") for text in in_every_format(broken, words, "job.sh")
    )


NOT_FOUND = "libzork.so.1: cannot open shared object file: No such file or directory"
SHAPES = [
    'PASSWORD="two {}"',
    "jdbc:sqlserver://db.example;user=me;password={}",
    "code=35,NAME={}",
    "['torch==2.1','NAME={}']",
    "Authorization: Bearer {}",
    "Authorization: Basic {}",
    '{{"api_key": "{}"}}',
    "{{'clientSecret': '{}'}}",
    "--password {}",
    "token = {}",
]


def test_a_credential_of_any_usual_shape(broken):
    for shape in SHAPES:
        text = broken.whyload("explain", "--text-only", f"{NOT_FOUND} {shape.format('swordfish')} end").stdout
        assert NOT_FOUND in text and "swordfish" not in text, shape
    broken.add("site/app.py", f"raise ValueError('hf_{SECRET} --password swordfish {'0a1b' * 10} was refused')")
    assert broken.report("test", "app")["steps"][0]["error"] == "ValueError: ... --password ... ... was refused"


def test_names_and_symbols_are_no_credentials(broken):
    said = "KeyError: 'bias'; tokenizer: slow; _ZN3c104cuda9SetDeviceEi cuMemcpy3DPeerAsync cublasLtMatmul_v2"
    broken.add("site/app.py", f"raise ValueError({said!r})")
    assert broken.report("test", "app")["steps"][0]["error"] == f"ValueError: {said}"


def test_markdown_quotes_only_what_was_understood(broken):
    broken.add("site/app.py", f"raise ImportError('open sesame {NOT_FOUND} and then swordfish')")
    text = broken.whyload("test", "app", "--markdown").stdout
    assert "libzork.so.1: cannot open" in text and "sesame" not in text and "swordfish" not in text


def test_an_address_in_a_variable_that_is_shown(broken):
    env = {"XLA_FLAGS": "--xla_dump_to=s3://me:swordfish@store.example/My_Dumps2"}
    for words in ["snapshot"], ["--markdown"]:
        text = broken.whyload(*words, "geo", env=env).stdout
        assert "store.example/My_Dumps2" in text and "swordfish" not in text


def test_the_users_name_inside_a_longer_word(broken):
    broken.add("home/JSmithTrain.py", "import geo")
    env = {"USER": "jsmith", "LD_LIBRARY_PATH": "/data/myjsmithruns2/lib"}
    text = broken.whyload("JSmithTrain.py", "--markdown", env=env).stdout
    assert "=/data/<user>2/lib" in text and "smith" not in text.lower()
