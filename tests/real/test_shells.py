"""Commands that are printed for Windows, as Wine's cmd runs them and as PowerShell 7 parses them."""

import json
import os
import shutil
import subprocess

import pytest
from environments import CACHE, environment
from windows_and_macos import Windows, pe_file

PREFIX = CACHE / "foreign/shells"
WINE = {"PATH": os.environ["PATH"], "HOME": str(PREFIX), "WINEPREFIX": str(PREFIX), "WINEDEBUG": "-all"}
WINE |= {"LANG": "C.UTF-8", "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe=d;winedbg.exe=d"}
FOLDERS = ["Plain", "Мои程序", "My Apps (x86)", "R&D O'Neil", "100% $ure", "a`b^c;d", "“q” – x"]
REQUIREMENT = "addon[cuda,cudnn]<2,>=1.1"
ECHO = r"""#include <stdio.h>
#include <windows.h>
int wmain(int count, wchar_t **words) {
    FILE *file = fopen("C:\\said", "wb");
    wchar_t path[999];
    GetEnvironmentVariableW(L"PATH", path, 999);
    for (words[0] = path; *words; words++) fwrite(*words, 2, wcslen(*words) + 1, file);
}"""
PARSE = """$tree = [Management.Automation.Language.Parser]::ParseInput($env:LINE, [ref]$null, [ref]$null)
$command = $tree.EndBlock.Statements[0].PipelineElements[0]
ConvertTo-Json -EscapeHandling EscapeNonAscii @($command.CommandElements | ForEach-Object {
    if ($_.ParameterName) { $_.Extent.Text } else { $_.SafeGetValue() } })"""


def printed(root, folder, **variables):
    """A command that installs a requirement, and one that puts `folder` on PATH."""
    machine = Windows(root, "37")
    machine.package(needs={"leaf.dll": ["who"]})
    machine.write("app.py", "import addon\n")
    machine.write("app-1.dist-info/METADATA", f"Name: app\nVersion: 1\nRequires-Dist: {REQUIREMENT}\n")
    machine.write("app-1.dist-info/RECORD", "app.py,,\n")
    machine.write(f"/Users/{folder}/cuda/bin/leaf.dll", pe_file(["who"]))
    (root / "Python").rename(root / folder)
    machine.python = f"C:\\{folder}\\python.exe"
    machine.variables |= {"USERPROFILE": f"C:\\Users\\{folder}", **variables}
    setting = [fix["command"] for fix in machine.check().fixes if "PATH" in (fix["command"] or "")]
    return machine.check("app").fixes[0]["command"], setting


@pytest.fixture(scope="module")
def echo():
    PREFIX.mkdir(parents=True, exist_ok=True)
    quiet = {"env": WINE, "stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["wineserver", "-p60"], check=False, **quiet)
    subprocess.run(["wine", "cmd", "/c", "exit"], timeout=300, check=True, **quiet)
    program = PREFIX / "drive_c/echo.exe"
    subprocess.run(
        ["x86_64-w64-mingw32-gcc", "-municode", "-o", program, "-xc", "-"], input=ECHO, text=True, check=True
    )
    return program


def typed(*lines):
    """Wine would quote an argument anew, so each line reaches cmd through a variable."""
    (said := PREFIX / "drive_c/said").unlink(missing_ok=True)
    (PREFIX / "drive_c/typed.bat").write_text("".join(f"%LINE{number}%\r\n" for number in range(len(lines))))
    variables = {f"LINE{number}": line for number, line in enumerate(lines)}
    subprocess.run(
        ["wine", "cmd", "/c", "C:\\typed.bat" if len(lines) > 1 else "%LINE0%"],
        env=WINE | variables,
        timeout=120,
        check=False,
    )
    return said.read_bytes().decode("utf-16-le").split("\0")[:-1]


@pytest.mark.parametrize("folder", FOLDERS)
def test_cmd(tmp_path, echo, folder):
    command, settings = printed(tmp_path, folder)
    (echo.parent / folder).mkdir(exist_ok=True)
    shutil.copy(echo, echo.parent / folder / "python.exe")
    assert typed(command.splitlines()[-1])[1:] == ["-m", "pip", "install", REQUIREMENT]
    # No PATH can hold a `;`, and a batch file reads a `%` otherwise than the prompt does.
    if not {";", "%"} & set(folder):
        path = typed(*settings, *command.splitlines())[0]
        assert path.startswith(f"C:\\Users\\{folder}\\cuda\\bin;") and "system32" in path


@pytest.mark.parametrize("folder", FOLDERS)
def test_powershell(tmp_path, folder):
    program = os.environ.get("WHYLOAD_POWERSHELL") or environment("powershell") / "bin/pwsh"
    command, settings = printed(tmp_path, folder, PSModulePath="C:\\Users\\me\\Documents\\PowerShell\\Modules")
    script = "\n".join(
        [PARSE, "$env:PATH = 'old'", *settings, "ConvertTo-Json -EscapeHandling EscapeNonAscii $env:PATH"]
    )
    (tmp_path / "typed.ps1").write_text(script, encoding="utf-8-sig")
    quiet = {
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
        "HOME": str(tmp_path),
        "LINE": command,
    }
    quiet["DOTNET_ROOT"] = os.path.join(os.path.dirname(program), "../lib/dotnet")
    said = subprocess.check_output([program, "-NoProfile", tmp_path / "typed.ps1"], env=os.environ | quiet, text=True)
    words, path = said.strip().rsplit("\n", 1)
    assert json.loads(words) == [f"C:\\{folder}\\python.exe", "-m", "pip", "install", REQUIREMENT]
    assert ";" in folder or json.loads(path) == f"C:\\Users\\{folder}\\cuda\\bin;old"
    assert command.startswith("# in PowerShell") or command == printed(tmp_path / "cmd", folder)[0]
