"""Every whyload command in the README is typed at a terminal, on the real wheels, and prints what the README shows.

test_install.py has its `pip install`, and test_dist.py its `make dist`.
"""

import fcntl
import os
import pty
import re
import struct
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

from machine import CHECKOUT, WHYLOAD
from wheels import UV

README = (CHECKOUT / "README.md").read_text()


def typed(command, home):
    """Answers each question with y, and gives the status and what stays on the screen."""
    path = os.pathsep.join(map(str, [home / "venv/bin", Path(WHYLOAD).parent, UV.parent, "/usr/bin", "/bin"]))
    cache = subprocess.check_output([UV, "cache", "dir"], text=True).strip()
    env = {**os.environ, "HOME": str(home), "VIRTUAL_ENV": str(home / "venv"), "PATH": path, "UV_CACHE_DIR": cache}
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    process = subprocess.Popen(command, shell=True, cwd=home, env={**env, "NO_COLOR": "1", "TERM": "xterm"}, **streams)
    os.close(theirs)
    screen = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            screen += chunk
            if re.search(rb"\[y/n\] $", screen, re.I):
                os.write(ours, b"y\n")
    lines = re.sub(r"\x1b\[[\d;]*\w", "", screen.decode()).replace(str(home), "~").split("\r\n")
    return process.wait(), "\n".join(line.rpartition("\r")[2].rstrip() for line in lines)


def test_the_readme(tmp_path):
    subprocess.run([UV, "venv", "-q", "-p", sys.executable, tmp_path / "venv"], check=True)
    packages = ["diffusers==0.27.2", "huggingface-hub==0.36.0"]
    subprocess.run([UV, "pip", "install", "-q", "-p", tmp_path / "venv", *packages], check=True)
    for session in re.findall(r"```console\n(.*?)```", README, re.S):
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.M):
            screen = typed(command, tmp_path)[1]
            parts = [re.escape(part.strip("\n")) for part in re.split(r"^ *\.\.\.$", shown, flags=re.M)]
            assert re.search(".*".join(parts), screen, re.S), screen
    (tmp_path / "train.py").write_text("import diffusers\n")
    (tmp_path / "requirements.txt").write_text("einops\n")
    (tmp_path / "log.txt").write_text("Unable to register cuDNN factory\n")
    commands = re.findall(r"^whyload .*", "".join(re.findall(r"```sh\n(.*?)```", README, re.S)), re.M)
    assert len(commands) > 5
    for command in commands:
        status, screen = typed(command, tmp_path)
        assert status == 0, (command, screen)
