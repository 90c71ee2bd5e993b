"""Start scripts in C:\\My App, each with the directory of the Python that it starts and the script that this is given.

tests/real/test_wine_desktop.py holds these answers against Wine's cmd.
"""

PYTHONS = {"embedded": "python_embeded", "venv": "venv/Scripts", "system": "system/python"}
SCRIPTS = "main.py", "other.py", "code/inner.py"
HELPERS = {
    "environment.bat": "@set DIR=%~dp0system\n@set PATH=%DIR%\\python;%PATH%\n",
    "private.bat": "@setlocal\n@set PY=system\\python\\python.exe\n",
    "takes.bat": '@"%~1\\python.exe" %2\n',
    "venv/pyvenv.cfg": "home = C:\\My App\\system\\python\n",
    "venv/Scripts/activate.bat": '@set "VIRTUAL_ENV=C:\\My App\\venv"\n@set "PATH=%VIRTUAL_ENV%\\Scripts;%PATH%"\n',
}
EMBEDDED, SYSTEM = "python_embeded\\python.exe", "system\\python\\python.exe"
CASES = {
    "portable": (f".\\{EMBEDDED} -s main.py --fast\npause", "embedded", "main.py"),
    "own-directory": (f'@echo off\ncd /d "%~dp0code"\n"%~dp0{EMBEDDED}" inner.py %*', "embedded", "code/inner.py"),
    "called-settings": ("call environment.bat\ncd code\npython inner.py", "system", "code/inner.py"),
    "activated": ("call venv\\Scripts\\activate.bat && python main.py", "venv", "main.py"),
    "scope-ends-with-its-file": (f"set PY={EMBEDDED}\ncall private\n%PY% main.py", "embedded", "main.py"),
    "no-way-back": (f"takes.bat system\\python main.py\n{EMBEDDED} other.py", "system", "main.py"),
    "quoted-set": (f'SET "py=%CD%\\{SYSTEM}" & rem x\n"%PY%" main.py 2>NUL', "system", "main.py"),
    "default": (f"set PY=\nif not defined PY (set PY={SYSTEM})\n%PY% main.py", "system", "main.py"),
    "else": (f"if exist absent\\ (\n  {SYSTEM} other.py\n) else (\n  {EMBEDDED} main.py\n)", "embedded", "main.py"),
    "comparison": (
        f'set M=Fast\nif /i "%M%"=="fast" goto :Go\n{SYSTEM} other.py\n:go\n{SYSTEM} main.py',
        "system",
        "main.py",
    ),
    "numbers": (f"if 10 GTR 9 {SYSTEM} main.py\nif [%1] NEQ [] {SYSTEM} other.py", "system", "main.py"),
    "block-is-expanded-first": (f"set S=main\n(\nset S=other\n{SYSTEM} %S%.py\n)", "system", "main.py"),
    "delayed": (
        f"setlocal EnableDelayedExpansion\nset S=main\n(\nset S=other\n{SYSTEM} !S!.py\n)",
        "system",
        "other.py",
    ),
    "subroutine": (f'call :run "main.py"\nexit /b\n:run\n{SYSTEM} %~n1%~x1\ngoto :eof', "system", "main.py"),
    "parts-of-a-value": (f'set D=%~dp0\nset S=xmainx\n"%D:~0,-1%\\{SYSTEM}" %S:x=%.py', "system", "main.py"),
    "continued": (f":: a (remark\nrem & {SYSTEM} other.py\n{SYSTEM} ^\n  main.py", "system", "main.py"),
    "pushd": (f"pushd code\npopd\n{SYSTEM} main.py", "system", "main.py"),
    "probe": (
        f"mkdir tmp 2>NUL\ndir {SYSTEM} >NUL\nif %ERRORLEVEL% == 0 goto :launch\nexit /b\n:launch\n{SYSTEM} main.py",
        "system",
        "main.py",
    ),
    "guard": (f'echo "%CD%"| find "#" >nul && echo bad && goto end\n{SYSTEM} main.py\n:end', "system", "main.py"),
    "started": (f'start "My App" /wait /b {SYSTEM} main.py', "system", "main.py"),
    "through-cmd": (f'cmd /c "cd code && ..\\{SYSTEM} inner.py"', "system", "code/inner.py"),
    "lone-percent": ('set "V=%~dp0%venv"\n"%V%\\Scripts\\Python.exe" main.py', "venv", "main.py"),
}


def lay_out(folder, script, python):
    """`python` gives the files of one interpreter's directory."""
    files = {**HELPERS, **dict.fromkeys(SCRIPTS, ""), "start.bat": script + "\n"}
    files = {name: text.replace("\n", "\r\n").encode() for name, text in files.items()}
    files |= {f"{place}/{name}": data for place in PYTHONS.values() for name, data in python(place).items()}
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
