"""Small Windows and macOS machines in a folder. Their binaries are written byte by byte, and nothing in them runs."""

import json
import os
import plistlib
import struct
import subprocess
from pathlib import Path

WHYLOAD = os.environ.get("WHYLOAD", Path(__file__).resolve().parent.parent / "build/whyload")
CPUS = {"i386": 7, "x86_64": 0x1000007, "arm64": 0x100000C}


def pe_file(exports=(), needs=None, delayed=None, machine=0x8664, program=False, linker=(14, 29), version=None):
    """An export is NAME or NAME=DLL.TARGET. `needs` and `delayed` map each DLL to the names that are taken from it."""
    base, data, directories = 0x1000, bytearray(16), [(0, 0)] * 16

    def put(content):
        data.extend(content.encode() + b"\0" if isinstance(content, str) else content)
        return base + len(data) - len(content) - isinstance(content, str)

    def array(code, values):
        return put(struct.pack(f"<{len(values)}{code}", *values))

    def thunks(symbols):
        return array("Q", [*(put(f"\0\0{symbol}") for symbol in symbols), 0])

    pairs = sorted(export.partition("=")[::2] for export in exports)
    start = base + len(data)
    put(bytes(40))
    tables = (
        array("I", [put(target) if target else base for _, target in pairs]),
        array("I", [put(name) for name, _ in pairs]),
        array("H", range(len(pairs))),
    )
    struct.pack_into("<6I", data, start - base + 16, 1, len(pairs), len(pairs), *tables)
    directories[0] = (start, base + len(data) - start)
    rows = [struct.pack("<5I", thunks(used), 0, 0, put(dll), thunks(used)) for dll, used in (needs or {}).items()]
    directories[1] = (put(b"".join(rows) + bytes(20)), 20 * len(rows) + 20)
    rows = [
        struct.pack("<8I", 1, put(dll), 0, thunks(used), thunks(used), 0, 0, 0) for dll, used in (delayed or {}).items()
    ]
    directories[13] = (put(b"".join(rows) + bytes(32)), 32 * len(rows) + 32)
    if version:
        a, b, c, d = map(int, version.split("."))
        info = struct.pack("<3H", 92, 52, 0) + "VS_VERSION_INFO\0\0".encode("utf-16-le")
        info += struct.pack("<4I", 0xFEEF04BD, 0x10000, a << 16 | b, c << 16 | d) + bytes(36)
        levels = [struct.pack("<14xH2I", 1, key, link) for key, link in ((16, 0x80000018), (1, 0x80000030), (0, 72))]
        directories[2] = (put(b"".join(levels) + struct.pack("<2I8x", put(info), len(info))), 88)
    header = b"MZ".ljust(60, b"\0") + struct.pack("<I4s2H12x2H", 64, b"PE", machine, 1, 240, 2 if program else 0x2002)
    header += struct.pack("<H2B20xQ2I16x2I44xI", 0x20B, *linker, 0x180000000, base, 512, base + len(data), 512, 16)
    header += b"".join(struct.pack("<2I", *directory) for directory in directories)
    header += struct.pack("<8s4I16x", b".rdata", len(data), base, len(data), 512)
    return header.ljust(512, b"\0") + data


def macho_slice(
    cpu="arm64",
    kind=6,
    name=None,
    needs=(),
    weak=(),
    passes_on=(),
    rpaths=(),
    exports=(),
    uses=(),
    sdk=14,
    signed=True,
    least=11,
):
    """`uses` holds (symbol, the place of its library in `needs` from 1 up), with 0 for a flat lookup."""

    def command(code, fields, text=""):
        body = fields + text.encode() + bytes(8 - (len(fields) + len(text)) % 8 if text else 0)
        return struct.pack("<2I", code, len(body) + 8) + body

    links = [(0xD, name)] * bool(name) + [(0xC, n) for n in needs] + [(0x80000018, n) for n in weak]
    commands = [
        command(code, struct.pack("<4I", 24, 0, 0, 0), text)
        for code, text in links + [(0x8000001F, n) for n in passes_on]
    ]
    commands += [command(0x8000001C, struct.pack("<I", 12), path) for path in rpaths]
    commands.append(command(0x32, struct.pack("<4I", 1, least << 16, sdk << 16, 0)))
    strings, symbols = b"\0", b""
    for symbol, place in [*((symbol, None) for symbol in sorted(exports)), *uses]:
        defined = place is None
        symbols += struct.pack(
            "<I2BHQ", len(strings), 15 if defined else 1, defined, 0 if defined else (place or 0xFE) << 8, defined
        )
        strings += f"_{symbol}\0".encode()
    commands.append(command(2, struct.pack("<4I", 2048, len(symbols) // 16, 2048 + len(symbols), len(strings))))
    commands.append(command(0xB, struct.pack("<6I48x", 0, 0, 0, len(exports), len(exports), len(uses))))
    size = 2048 + len(symbols) + len(strings)
    commands.append(command(0x19, struct.pack("<16s4Q4I", b"__TEXT", 0, size, 0, size, 5, 5, 0, 0)))
    commands += [command(0x1D, struct.pack("<2I", 2040, 8))] * signed
    header = struct.pack("<8I", 0xFEEDFACF, CPUS[cpu], 0, kind, len(commands), sum(map(len, commands)), 0x84, 0)
    return (header + b"".join(commands)).ljust(2048, b"\0") + symbols + strings


def macho_file(cpus="arm64", **options):
    slices = [macho_slice(cpu, **options).ljust(4096, b"\0") for cpu in cpus.split()]
    table = [struct.pack(">5I", CPUS[cpu], 0, 4096 * place, 4096, 12) for place, cpu in enumerate(cpus.split(), 1)]
    fat = (struct.pack(">2I", 0xCAFEBABE, len(slices)) + b"".join(table)).ljust(4096, b"\0")
    return b"".join([fat] * (len(slices) > 1) + slices)


class Machine:
    def __init__(self, root, python, site):
        self.root, self.python, self.site, self.variables = root, python, site, {}

    def write(self, path, content=""):
        """A relative path lies in site-packages."""
        file = self.root / Path(self.site, path).relative_to("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)

    def check(self, *words):
        settings = [f"--env={name}={value}" for name, value in self.variables.items()]
        done = subprocess.run(
            [WHYLOAD, "--json", "--root", self.root, "--python", self.python, *settings, *(words or ["pkg"])],
            capture_output=True,
            encoding="utf-8",
            timeout=20,
            check=False,
        )
        assert done.returncode in (0, 1), done.stderr
        return Report(json.loads(done.stdout))


class Report:
    def __init__(self, data):
        self.findings = [finding for finding in data["findings"] if finding["severity"] != "note"]
        self.codes = [f"{finding['severity']} {finding['code']}" for finding in self.findings]
        self.objects = {item["name"].rsplit("/", 1)[-1].lower(): item for item in data["objects"]}
        self.fixes = [fix for finding in self.findings for fix in finding["fixes"]]
        self.commands = [fix["command"] for fix in self.fixes]
        self.text = "\n".join(
            part
            for finding in self.findings
            for part in (finding["message"], *(item["text"] for item in finding["evidence"]))
        )


class Windows(Machine):
    def __init__(self, root, series="310"):
        super().__init__(root, "c:\\python\\PYTHON.EXE", "/Python/Lib/site-packages")
        self.write("/Windows/System32/kernel32.dll", pe_file())
        self.write("/Python/python.exe", pe_file(needs={f"python{series}.dll": ["Py_Initialize"]}, program=True))
        self.write(f"/Python/python{series}.dll", pe_file(["Py_Initialize"]))
        self.write("/Python/Lib/os.py")

    def package(self, code="", **options):
        self.write("pkg/__init__.py", f"import ctypes, os, sys\n{code}\nfrom . import ext\n")
        self.write("pkg/ext.pyd", pe_file(["PyInit_ext"], **options))


class Mac(Machine):
    def __init__(self, root, system="14.5", cpus="arm64"):
        self.prefix = "/Library/Frameworks/Python.framework/Versions/3.11"
        super().__init__(root, f"{self.prefix}/bin/python3", f"{self.prefix}/lib/python3.11/site-packages")
        self.write("/System/Library/CoreServices/SystemVersion.plist", plistlib.dumps({"ProductVersion": system}))
        self.write(self.python, macho_file(cpus, kind=2, needs=[f"{self.prefix}/Python", "/usr/lib/libSystem.B.dylib"]))
        self.library(f"{self.prefix}/Python", cpus=cpus, exports=["Py_Initialize"])
        self.write(f"{self.prefix}/lib/python3.11/os.py")

    def library(self, path, name=None, **options):
        self.write(path, macho_file(name=name or path, **options))

    def package(self, code="", **options):
        self.write("pkg/__init__.py", f"import ctypes, os, sys\n{code}\nfrom . import ext\n")
        self.write("pkg/ext.so", macho_file(kind=8, exports=["PyInit_ext"], **options))
