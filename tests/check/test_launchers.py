"""Startup files, wrappers and settings. Where the real program is at hand, it is the judge."""

import json

import pytest
from machine import WHYLOAD, codes, refused

LIB = "$HOME/zork/lib"
WORKING_BASHRC = [
    f'put() {{ local where="$1"; export LD_LIBRARY_PATH="$where"; }}\nput "{LIB}"',
    f'put() {{ export LD_LIBRARY_PATH="$1"; }}\nput "$(echo {LIB})"',
    f"case $OSTYPE in linux*) export LD_LIBRARY_PATH={LIB};; esac",
    f"for d in {LIB} /nowhere; do test -d $d || continue; export LD_LIBRARY_PATH=$d; done",
    f"for d in {LIB} /nowhere; do export LD_LIBRARY_PATH=$d; break; done",
    f": ${{TOP:={LIB}}}\nexport LD_LIBRARY_PATH=$TOP",
    f"export LD_LIBRARY_PATH\nLD_LIBRARY_PATH={LIB}",
    "set -o allexport\nsource ~/vars\nset +o allexport",
    f"source ~/setup {LIB}",
    "source <(sed s/^/export\\ / ~/vars)",
    "export $(cat ~/vars)",
    'while read -r line; do export "$line"; done < ~/vars',
    'while IFS== read -r name value; do export "$name=$value"; done < ~/vars',
    "read -r line < ~/vars\nexport LD_LIBRARY_PATH=${line#*=}",
]


def answer(machine, source, *words):
    return machine.report("check", "geo", "--env-from", source, *words)


def works_in(machine, *command):
    return machine.start(*command, f"{machine.python} -c 'import geo'").returncode == 0


@pytest.mark.parametrize("text", WORKING_BASHRC)
def test_a_bashrc_that_works_gets_no_error(broken, text):
    broken.add("home/vars", "LD_LIBRARY_PATH={top}/home/zork/lib\n")
    broken.write("home/setup", "export LD_LIBRARY_PATH=$1\n")
    broken.write("home/.bashrc", text + "\n")
    report = answer(broken, "terminal")
    assert works_in(broken, "bash", "-ic") and report["ok"]
    assert ("undecided" in codes(report, "warning")) == any(sign in text for sign in ("$(", "<(", "read "))


def test_windows_line_ends_in_a_bashrc_are_named_and_the_command_mends_them(broken):
    broken.write("home/.bashrc", f"export LD_LIBRARY_PATH={LIB}\r\n")
    report = answer(broken, "terminal")
    (typo,) = (finding for finding in report["findings"] if finding["code"] == "env-typo")
    assert not works_in(broken, "bash", "-ic") and not report["ok"] and "Windows line ends" in typo["message"]
    broken.start("bash", "-ec", typo["fixes"][0]["command"])
    assert works_in(broken, "bash", "-ic") and answer(broken, "terminal")["ok"]


@pytest.mark.parametrize("shell", ["fish", "tcsh"])
def test_another_shell_is_unknown_and_the_cause_keeps_its_name(broken, shell):
    report = answer(broken, "terminal", "--env", f"SHELL=/usr/bin/{shell}")
    assert report["ok"] and codes(report, "warning") == ["library-off-path", "undecided"]
    assert not any(finding["certain"] for finding in report["findings"])


def test_the_stored_variables_of_a_conda_environment(broken):
    broken.write("home/miniforge3/envs/work/conda-meta/history", "")
    broken.write("home/.bashrc", "source ~/miniforge3/etc/profile.d/conda.sh\nconda activate work\n")
    assert not answer(broken, "terminal")["ok"]
    broken.add("home/miniforge3/envs/work/conda-meta/state", '{"env_vars": {"LD_LIBRARY_PATH": "{top}/home/zork/lib"}}')
    assert codes(answer(broken, "terminal"), "warning") == ["env-differs"]


@pytest.mark.parametrize(
    "text",
    [
        f"LD_LIBRARY_PATH={LIB}\t# why\n",
        f"export\tLD_LIBRARY_PATH={LIB}\r\n",
        f"LD_LIBRARY_PATH={LIB}\nKEY='one\nLD_LIBRARY_PATH=/old\n'\n",
        f'KEY="a \\" b"\nLD_LIBRARY_PATH="{LIB[:5]}"{LIB[5:]}\n',
        "\ufeffLD_LIBRARY_PATH = '{top}/home/zork/lib' # why\n",
    ],
)
def test_dotenv_as_people_write_it(broken, text):
    broken.add("home/.env", text)
    assert answer(broken, "file:.env")["findings"] == []


def kernel(machine, folder, *command):
    argv = [*map(machine.fill, command), "-m", "ipykernel_launcher"]
    machine.write(f"{folder}/kernels/k/kernel.json", json.dumps({"argv": argv, "language": "python"}))


def by_kernel(machine, **env):
    """With no --python, so that only the kernel names one."""
    return machine.start(WHYLOAD, "geo", "--env-from", "kernel:k", env=env)


WRAPPERS = {
    "env": ["/usr/bin/env", "LD_LIBRARY_PATH={top}/home/zork/lib", "{top}/venv/bin/python"],
    "a script": ["{top}/home/start"],
    "a script that runs its arguments": ["bash", "{top}/home/within", "python"],
    "bash -c": ["bash", "-c", f'cd {{top}} && . venv/bin/activate && LD_LIBRARY_PATH={LIB} exec python "$@"', "-"],
}


@pytest.mark.parametrize("name", WRAPPERS)
def test_a_wrapper_is_followed_to_its_python_and_variables(broken, name):
    setup = f"#!/bin/bash\nset -eu\nexport LD_LIBRARY_PATH={LIB}\nsource {{top}}/venv/bin/activate\n"
    broken.add("home/start", setup + 'exec python "$@"\n')
    broken.add("home/within", setup + 'exec "$@"\n')
    broken.path("home/start").chmod(0o755)
    kernel(broken, "home/.local/share/jupyter", *WRAPPERS[name])
    assert broken.start(*map(broken.fill, WRAPPERS[name]), "-c", "import geo").returncode == 0
    done = by_kernel(broken)
    assert done.returncode == 0 and "no problems found" in done.stdout, done.stdout + done.stderr
    broken.path("home/zork/lib/libzork.so.1").unlink()
    assert "library-missing" in by_kernel(broken).stdout


def test_conda_run_activates(broken):
    broken.add("conda/envs/work/conda-meta/state", '{"env_vars": {"LD_LIBRARY_PATH": "{top}/home/zork/lib"}}')
    kernel(broken, "home/.local/share/jupyter", "{top}/conda/bin/conda", "run", "-n", "work", broken.python)
    assert "no problems found" in by_kernel(broken).stdout


def test_a_wrapper_that_cannot_be_followed_is_not_guessed_at(broken):
    kernel(broken, "home/.local/share/jupyter", "docker", "run", "image", "python")
    assert refused(by_kernel(broken), "--python")
    assert "undecided" in codes(answer(broken, "kernel:k"), "warning")


def test_the_active_environment_has_the_first_kernel(broken):
    kernel(broken, "home/.local/share/jupyter", broken.python)
    kernel(broken, "venv/share/jupyter", *WRAPPERS["env"])
    active = {"VIRTUAL_ENV": f"{broken.top}/venv"}
    assert by_kernel(broken, **active).returncode == 0
    assert by_kernel(broken, **active, JUPYTER_PREFER_ENV_PATH="0").returncode == 1


@pytest.mark.parametrize(
    "settings",
    [
        '{"terminal.integrated.env.linux": {"LD_LIBRARY_PATH": "${workspaceFolder}/zork/lib"}} // last',
        '/***\n ***/{"python.envFile": "${workspaceFolderBasename}.env", "a": "http://b/*"}',
    ],
)
def test_settings_of_vs_code(broken, settings):
    broken.write("home/home.env", f"LD_LIBRARY_PATH={LIB}\n")
    broken.write("home/.vscode/settings.json", "// nothing yet\n")
    assert not answer(broken, "ide:.")["ok"]
    broken.write("home/.vscode/settings.json", settings)
    assert answer(broken, "ide:.")["findings"] == []


def test_vs_code_adopts_a_login_shell_and_pycharm_does_not(broken):
    broken.write("home/.bashrc", f"export LD_LIBRARY_PATH={LIB}\n")
    broken.write("home/.vscode/extensions.json", "{}")
    assert answer(broken, "ide:.")["ok"]
    broken.write("home/.idea/misc.xml", "<project/>")
    assert not answer(broken, "ide:.")["ok"]


def test_a_user_service_has_environment_d_less_what_it_unsets(broken):
    unit = f"[Service]\nExecStart=/bin/bash -c 'exec {broken.python} -m geo'\n"
    broken.write("home/.config/environment.d/a.conf", f"LD_LIBRARY_PATH={LIB}\n")
    broken.write("home/.config/systemd/user/job.service", unit)
    assert answer(broken, "systemd:job")["findings"] == []
    broken.write("home/.config/systemd/user/job.service", unit + "UnsetEnvironment=LD_LIBRARY_PATH\n")
    assert not answer(broken, "systemd:job")["ok"]


@pytest.mark.parametrize("value", ["0", "1"])
def test_zero_leaves_the_user_site_on(broken, value):
    broken.write("venv/pyvenv.cfg", broken.path("venv/pyvenv.cfg").read_text().replace("= false", "= true"))
    broken.write(f"home/.local/{broken.site.relative_to(broken.top / 'venv')}/mine.py", "")
    broken.env["PYTHONNOUSERSITE"] = value
    assert broken.report("mine")["ok"] == (broken.really_load(["mine"]).returncode == 0) == (value == "0")
