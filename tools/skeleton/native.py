"""The facts of one ELF file: its dynamic section, a few symbols, some strings and the headers of its GPU code."""

import functools
import mmap
import re
import struct

import gpu_code

# Symbols that say something of a file, whichever library provides them.
TELLING_USES = re.compile(
    r"dlopen|dlsym|cuInit|cuLaunchKernel|cuModuleLoad\w*|cudaLaunchKernel|__cudaRegisterFatBinary|nvrtcCompileProgram"
    r"|PyImport_ImportModule|PyCapsule_(Import|GetPointer)"
)
TELLING_DEFINITIONS = re.compile(
    r"PyInit_\w+|GOMP_parallel|__kmpc_fork_call|cudaRuntimeGetVersion|cuInit|__cudaRegisterFatBinary|cudnn_\w+_version"
)
LIBRARY_NAME = re.compile(rb"lib[\w+-]{1,60}\.so(\.[\d.]+|\.%[ds])?")
# Each is a fixed text to find, and the pattern of what is kept from there on.
MARKS = {
    b"Cuda compilation tools, release ": rb"Cuda compilation tools, release [\d.]+, V[\d.]+",
    b"module compiled against ABI version": rb"module compiled against ABI version",
    b"numpy.core._multiarray_umath": rb"[\w.]+",
    b"numpy._core._multiarray_umath": rb"[\w.]+",
}
# NVIDIA's static runtime has the first of these, and each of its major versions brought one of the others.
RUNTIME_WORDS = (
    "cudaErrorCudartUnloading cuCtxResetPersistingL2Cache cuLibraryLoadData cudaMemDiscardBatchAsync".split()
)
SAMPLES = 2  # of the symbols that a file takes from one library
NAME_LIMIT = 40  # of the library names in one file


class Elf:
    """A 64-bit little-endian file, read through its section headers."""

    def __init__(self, path):
        with open(path, "rb") as file:
            self.data = data = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        kind, programs, sections, program_count, count, titles = struct.unpack_from("<16xH14xQQ8xH2xHH", data)
        headers = [struct.unpack_from("<II8xQQQ", data, sections + 64 * i) for i in range(count)]
        self.sections = {
            self.string(headers[titles][3] + name): (at, size, address) for name, _, address, at, size in headers
        }
        self.segments = dict(struct.unpack_from("<II", data, programs + 56 * i) for i in range(program_count))
        self.is_executable = kind == 2
        self.names = self.sections.get(".dynstr", (0,))[0]
        self.dynamic = list(struct.iter_unpack("<QQ", self.section(".dynamic")))

    def string(self, at):
        return self.data[at : self.data.find(b"\0", at)].decode(errors="replace")

    def section(self, name):
        at, size, _ = self.sections.get(name, (0, 0, 0))
        return self.data[at : at + size]

    def tagged(self, tag):
        return [self.string(self.names + value) for key, value in self.dynamic if key == tag]

    @functools.cached_property
    def wanted_versions(self):
        """The name of each version that it needs, by index."""
        data, versions, at = self.section(".gnu.version_r"), {}, 0
        while data:
            count, _, item, following = struct.unpack_from("<2xHIII", data, at)
            for _ in range(count):
                index, name, step = struct.unpack_from("<6xHII", data, at + item)
                versions[index], item = self.string(self.names + name), item + step
            if not following:
                break
            at += following
        return versions

    @functools.cached_property
    def symbols(self):
        """What it defines, as addresses, and what it cannot load without, as versions."""
        defined, used, versions = {}, {}, memoryview(self.section(".gnu.version")).cast("H")
        for index, (name, info, section, address) in enumerate(struct.iter_unpack("<IBxHQ8x", self.section(".dynsym"))):
            if section:
                defined[self.string(self.names + name)] = address
            elif info >> 4 == 1:
                used[self.string(self.names + name)] = self.wanted_versions.get(versions[index]) if versions else None
        return defined, used

    def number_at(self, address):
        at = next(at + address - start for at, size, start in self.sections.values() if 0 <= address - start < size)
        return struct.unpack_from("<I", self.data, at)[0]

    def occurrences(self, text, section):
        at, size, _ = self.sections.get(section, (0, 0, 0))
        end = at + size
        while (at := self.data.find(text, at, end)) >= 0:
            yield at
            at += len(text)


def is_elf(path):
    with open(path, "rb") as file:
        head = file.read(20)
    return head[:6] == b"\177ELF\2\1" and head[16] in (2, 3) and head[18] == 62


def strings(elf, extra):
    found = {}
    for at in elf.occurrences(b".so", ".rodata"):
        start = elf.data.rfind(b"\0", max(at - 64, 0), at) + 1
        text = elf.data[start : elf.data.find(b"\0", at)] if start else b""
        if LIBRARY_NAME.fullmatch(text) and len(found) < NAME_LIMIT:
            found[text] = None
    if b"libcuda.so.1" in found:
        extra = [*extra, *RUNTIME_WORDS]
    for mark, pattern in (MARKS | {word.encode(): re.escape(word.encode()) for word in extra}).items():
        at = next(elf.occurrences(mark, ".rodata"), None)
        if at is not None and (match := re.match(pattern, elf.data[at : at + 100])):
            found[match[0]] = None
    return [text.decode() for text in found]


def uses(elf, libraries):
    """A few symbols from each library of the environment that it needs. Those under "" come from elsewhere."""
    left, taken = dict(elf.symbols[1]), {}
    for need in elf.tagged(1):
        names = (
            sorted(left.keys() & libraries(need).symbols[0].keys(), key=lambda name: (len(name), name))
            if libraries(need)
            else []
        )
        # The two string ABIs of C++ differ in the symbols that take a string.
        chosen = names[:SAMPLES] + [name for name in names if "__cxx11" in name or "RKSs" in name][:1]
        chosen += filter(TELLING_USES.fullmatch, names)
        taken[need] = [f"{name}@{left[name]}" if left[name] else name for name in dict.fromkeys(chosen)]
        left = {name: left[name] for name in left.keys() - set(names)}
    taken[""] = sorted(filter(TELLING_USES.fullmatch, left))
    return {need: " ".join(names) for need, names in taken.items() if names}


def describe(elf, libraries, extra_strings=()):
    """`libraries` gives the Elf of the environment's library of some name, or None."""
    defined = sorted(filter(TELLING_DEFINITIONS.fullmatch, elf.symbols[0]))
    flags = dict(elf.dynamic)
    facts = {
        "program": elf.is_executable or (3 in elf.segments and not elf.tagged(14)),
        "soname": "".join(elf.tagged(14)),
        "needs": " ".join(elf.tagged(1)),
        "rpath": "".join(elf.tagged(15)),
        "runpath": "".join(elf.tagged(29)),
        "bind_now": bool(flags.get(30, 0) & 8 or flags.get(0x6FFFFFFB, 0) & 1),
        "executable_stack": bool(elf.segments.get(0x6474E551, 1) & 1),
        "defines": " ".join(name for name in defined if not name.endswith("_version")),
        "constants": {name: elf.number_at(elf.symbols[0][name]) for name in defined if name.endswith("_version")},
        "strings": strings(elf, extra_strings),
        "uses": uses(elf, libraries),
        "code": gpu_code.describe(elf.data, *elf.sections.get(".nv_fatbin", (0, 0))[:2]),
    }
    return {key: value for key, value in facts.items() if value}
