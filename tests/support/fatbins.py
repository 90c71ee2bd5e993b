"""NVIDIA's GPU code, as nvcc lays it out."""

import struct
import subprocess


def cubin(toolkit, functions=True):
    if toolkit >= 130:
        start = b"\x7fELF\2\1\1\x41".ljust(64, b"\0") + b"Cuda compilation tools, release %d.%d," % divmod(toolkit, 10)
    else:
        start = b"\x7fELF\2\1\1\x33".ljust(20, b"\0") + struct.pack("<I", toolkit)
    return (start + bytes(40) + b".text.kernel" * functions).ljust(200, b"\0")


def as_lz4(data):
    """The zeros at its end become a copy that overlaps itself."""
    literals = data.rstrip(b"\0") + b"\0"
    return bytes([255, len(literals) - 15]) + literals + bytes([1, 0, len(data) - len(literals) - 19])


def container(kinds, toolkit=124, packing=None):
    """One object file, from words such as "80 90a ptx90". With "empty" it has no function."""
    entries = b""
    for kind in kinds.replace("empty", "").split():
        ptx, plain = kind.startswith("ptx"), cubin(toolkit, "empty" not in kinds)
        payload = as_lz4(plain) if packing == "lz4" else plain
        payload = subprocess.check_output(["zstd", "-c"], input=plain) if packing == "zstd" else payload
        flags = {None: 0, "lz4": 0x2000, "zstd": 0x8000}[packing] | 0x100000 * kind.endswith("a")
        version = reversed(divmod(toolkit - 40, 10))
        head = struct.pack("<HHIQII2H", 1 if ptx else 2, 0x101, 64, len(payload), len(payload), 0, *version)
        entries += head + struct.pack("<I8xQ8xQ", int(kind.strip("ptxa")), flags, len(plain)) + payload
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries
