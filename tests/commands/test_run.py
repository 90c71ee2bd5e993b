"""`run` is a pane of glass, and still sees what fails behind it."""

import fcntl
import json
import os
import pty
import shutil
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest
from machine import SCHEMA, WHYLOAD, codes
from scenario_data import machine_for, resolve
from wheels import until


def test_run_passes_everything_through(broken):
    done = broken.start(WHYLOAD, "run", "--", "sh", "-c", "cat; echo err >&2; exit 7", input="in")
    assert (done.returncode, done.stdout, done.stderr) == (7, "in", "err\n")
    assert broken.start(WHYLOAD, "run", "--", "sh", "-c", "kill -TERM $$").returncode == -signal.SIGTERM
    assert broken.start(WHYLOAD, "run", "--", "/nowhere").returncode == 127
    waiting = subprocess.Popen(
        [WHYLOAD, "run", "--", "sh", "-c", "trap 'exit 9' TERM; echo; while :; do sleep 0.05; done"],
        stdout=subprocess.PIPE,
    )
    waiting.stdout.readline()
    time.sleep(0.05)
    waiting.terminate()
    assert waiting.wait() == 9


@pytest.mark.parametrize("name", ["_fails", "the-variable-beats-runpath"])
def test_run_explains_what_no_scan_can_see(tmp_path, name):
    machine = machine_for(tmp_path, name)
    done = machine.start(WHYLOAD, "run", "--json", "--", machine.python, "-c", "exec('oeg tropmi'[::-1])")
    assert done.returncode == 1
    report = json.loads(done.stderr[done.stderr.index("{\n") :])
    SCHEMA.validate(report)
    assert codes(report, "error") == resolve(name)["errors"]


def test_run_reports_a_gpu_library_that_was_passed_over_in_silence(broken):
    code = "import ctypes\ntry: ctypes.CDLL('libcublas.so.9.0')\nexcept OSError: pass"
    done = broken.start(WHYLOAD, "run", "--", broken.python, "-c", code)
    assert done.returncode == 0 and "libcublas.so.9.0" in done.stderr
    assert not broken.start(WHYLOAD, "run", "--", shutil.which("true")).stderr


@pytest.mark.parametrize("code", ["import geo", "import ctypes; ctypes.CDLL('libzork.so.1')"])
def test_run_offers_a_fix_where_the_folder_must_not_be_exported(broken, code):
    broken.add("home/zork/lib/libtinfo.so.6", {})
    done = broken.start(WHYLOAD, "run", "--", broken.python, "-c", code)
    assert done.returncode == 1 and "would break other programs" in done.stderr
    assert ("whyload fix geo" in done.stderr) == ("geo" in code)


def test_run_keeps_the_status_where_children_are_ignored(broken):
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    assert broken.start(WHYLOAD, "run", "--", "sh", "-c", "exit 7", preexec_fn=ignore).returncode == 7


def program(machine, name, source, *flags):
    command = ["cc", "-o", machine.path(name), "-xc", "-", "-xnone", "-Wl,--no-as-needed", *flags]
    subprocess.run(command, input=source, text=True, check=True)
    return machine.path(name)


SEEN_FROM_WITHIN = {
    "variables": "env; sh -c env; env -i env; LD_PRELOAD= env; LD_PRELOAD=libm.so.6 env",
    "descriptors": "ls /proc/self/fd; exec 3>data 4>&1; python3 -c 'import ctypes'; echo mine >&3; cat data",
    "signals": "grep '^Sig[BI]' /proc/self/status",
    "temporary space": "for i in 1 2 3; do /bin/true; done; ls -A $TMPDIR",
    "a job that outlives it": "for i in 1 2 3 4 5 6 7 8; do (sleep 0.0$i; /bin/true; /bin/true) & done",
    "another user": "python3 -c \"import os; os.getuid() or os.setuid(65534); os.execv('/bin/echo', ['e', 'hello'])\"",
    "a static program": "./static",
    "a sanitized program": "./sanitized",
    "a program that is not there": "./absent; python3 -c \"import os; os.execvp('absent', ['a'])\" 2>&1 | tail -1",
    "no room for files": "ulimit -f 0; python3 -c 'import ctypes'",
    "a debugger": "strace -e trace=none /bin/true",
}


@pytest.mark.parametrize("script", SEEN_FROM_WITHIN.values(), ids=SEEN_FROM_WITHIN)
def test_nothing_shows_from_within(broken, script):
    if script.startswith("./s"):
        source = "int puts(const char *); int main(int c, char **v, char **e) { while (*e) puts(*e++); }"
        program(broken, f"home/{script}", source, "-static" if "static" in script else "-fsanitize=address")
    env = {"TMPDIR": str(broken.path("home/zork")), "ASAN_OPTIONS": ""}
    bare, watched = (broken.start(*wrapper, "sh", "-c", script, env=env) for wrapper in ([], [WHYLOAD, "run", "--"]))
    assert (watched.returncode, watched.stdout, watched.stderr) == (bare.returncode, bare.stdout, bare.stderr)


def test_a_reader_sees_the_command_close_its_output(broken):
    with subprocess.Popen([WHYLOAD, "run", "--", "sh", "-c", "exec >&-; read line"], stdin=-1, stdout=-1) as job:
        assert job.stdout.read() == b"" and job.poll() is None


COUNTER = """
import os, signal, sys, time
seen = []
signal.signal(int(sys.argv[1]), lambda *_: seen.append(1))
open('ready', 'w').write(str(os.getpid()))
while not seen:
    time.sleep(0.01)
time.sleep(0.3)
sys.exit(len(seen))
"""


def counting(machine, number, **options):
    command = [WHYLOAD, "run", "--", machine.python, "-c", COUNTER, str(int(number))]
    job = subprocess.Popen(command, cwd=machine.top, stdin=subprocess.DEVNULL, **{"start_new_session": True} | options)
    until(lambda: machine.path("ready").exists() and machine.path("ready").read_text())
    return job, Path("/proc", machine.path("ready").read_text())


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGALRM])
def test_one_signal_stays_one(broken, number, send):
    job, _ = counting(broken, number)
    send(job.pid, number)
    assert job.wait() == 1


def test_one_ctrl_c_stays_one(broken):
    keyboard, screen = pty.openpty()
    job, _ = counting(broken, signal.SIGINT, stdout=screen, preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0))
    os.write(keyboard, b"\x03")
    assert job.wait() == 1
    os.close(keyboard), os.close(screen)


def test_the_job_stops_goes_on_and_is_killed_as_one(broken):
    job, command = counting(broken, signal.SIGINT, start_new_session=False, process_group=0)

    def state():
        return (command / "stat").read_text().rpartition(")")[2].split()[0]

    os.killpg(job.pid, signal.SIGTSTP)
    assert os.WIFSTOPPED(os.waitpid(job.pid, os.WUNTRACED)[1]) and state() == "T"
    job.send_signal(signal.SIGCONT)
    until(lambda: state() != "T")
    job.kill()
    job.wait()
    until(lambda: not (command / "cwd").exists())


def explained(machine, *command):
    done = machine.start(WHYLOAD, "run", "--json", "--", *command)
    return json.loads(done.stderr[done.stderr.index("{\n") :])


LOADER = "#include <dlfcn.h>\nint main(int count, char **words) { return !dlopen(words[1], RTLD_NOW) && count > 2; }"


def test_dlopen_still_searches_the_run_path_of_its_caller(broken):
    loader = program(broken, "loader", LOADER, "-ldl", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/home/zork/lib")
    assert broken.start(WHYLOAD, "run", "--", loader, "libzork.so.1", "or fail").returncode == 0


def test_native_code_that_swallows_a_failure_and_never_asks_why(broken):
    loader = program(broken, "loader", LOADER, "-ldl")
    broken.add("home/libplugin.so", {"needs": ["libcublas.so.9.0"]})
    done = broken.start(WHYLOAD, "run", "--", "sh", "-c", f"{loader} ./libplugin.so; {loader} libzork.so.1")
    assert done.returncode == 0 and "went on without libzork.so.1" in done.stderr
    assert "needs libcublas.so.9.0" in done.stderr


@pytest.mark.parametrize("through", [[], ["sh", "-c", '"$0"; exit'], ["env"]])
def test_a_program_that_never_starts(broken, through):
    tool = program(broken, "tool", "int main(void) { return 0; }", broken.path("home/zork/lib/libzork.so.1"))
    assert codes(explained(broken, *through, tool), "error") == ["library-off-path"]


@pytest.mark.parametrize(
    "start",
    [
        "subprocess.run([sys.executable, '-c', 'import geo'], check=True)",
        "os._exit(os.waitpid(os.posix_spawn(sys.executable, [sys.executable, '-c', 'import geo'], os.environ), 0)[1] >> 8)",
        "os._exit(os.wait()[1] >> 8) if os.fork() else __import__('geo')",
    ],
)
def test_the_failure_may_be_in_a_child(broken, start):
    assert codes(explained(broken, broken.python, "-c", f"import os, subprocess, sys; {start}"), "error") == [
        "library-off-path"
    ]


def test_the_fatal_load_is_blamed_after_any_number_of_harmless_ones(broken):
    code = (
        "import ctypes\nfor _ in range(5000):\n    try: ctypes.CDLL('libpoll.so')\n    except OSError: pass\nimport geo"
    )
    errors = [
        found for found in explained(broken, broken.python, "-c", code)["findings"] if found["severity"] == "error"
    ]
    assert [found["libraries"] for found in errors] == [["libzork.so.1"]]


def test_a_variable_that_the_script_sets_is_the_one_that_counts(broken):
    broken.add("home/bad/libzork.so.1", "not a library")
    report = explained(broken, "sh", "-c", f"LD_LIBRARY_PATH=$HOME/bad:$HOME/zork/lib {broken.python} -c 'import geo'")
    assert codes(report, "error") == ["library-shadowed"]


def test_a_fork_beside_a_thread_that_opens_libraries_does_not_hang(broken):
    source = """#include <dlfcn.h>
        #include <pthread.h>
        static void *again(void *unused) { for (;;) dlopen("libm.so.6", RTLD_NOW); }
        void start(void) { pthread_t thread; pthread_create(&thread, 0, again, 0); }"""
    broken.add("home/libopener.so", {"source": source})
    code = """import ctypes, os, signal
ctypes.CDLL("./libopener.so").start()
for _ in range(300):
    if not os.fork():
        signal.alarm(10)
        ctypes.CDLL("libm.so.6")
        os._exit(0)
    if os.wait()[1]:
        os._exit(1)
os._exit(0)"""
    assert broken.start(WHYLOAD, "run", "--", broken.python, "-c", code).returncode == 0


@pytest.mark.parametrize("order", ["fail(); others()", "others(); exec('oeg tropmi'[::-1])"])
def test_a_failure_is_explained_among_hundreds_of_other_processes(broken, order):
    code = f"""import ctypes, os, subprocess, sys
def fail():
    subprocess.run([sys.executable, "-c", "import geo"], stderr=subprocess.DEVNULL)
def others():
    for _ in range(300):
        if not os.fork():
            ctypes.CDLL("libm.so.6")
            os._exit(0)
        os.wait()
{order}
sys.exit(1)"""
    assert "library-off-path" in broken.start(WHYLOAD, "run", "--", broken.python, "-c", code).stderr
