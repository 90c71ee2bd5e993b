"""The headers of NVIDIA's GPU code: one container for each object file, with an entry for each architecture."""

import ctypes
import itertools
import re
import struct
from collections import Counter

MAGIC = struct.pack("<IHH", 0xBA55ED50, 1, 16)
PTX, CUBIN = 1, 2
LZ4, ZSTD, EXACT, FAMILY = 0x2000, 0x8000, 0x100000, 0x200000
EMPTY_LIMIT = 4096  # no larger cubin is without a function
RUN_LIMIT = 16  # with more runs of alike objects than this, their order is given up


class Entry:
    def __init__(self, data, at):
        self.kind, header, self.room, self.packed, minor, major, number, self.flags = struct.unpack_from(
            "<H2xIQI4xHHI8xQ", data, at
        )
        self.data, self.start = data, at + max(header, 48)
        self.size = struct.unpack_from("<Q", data, at + 56)[0] if self.flags & (LZ4 | ZSTD) else self.room
        name = f"{number}{'a' if self.flags & EXACT else 'f' if self.flags & FAMILY else ''}"
        self.word = {PTX: f"compute_{name}@{major}.{minor}", CUBIN: f"sm_{name}"}.get(self.kind, f"lto_{name}")

    def content(self):
        if not self.flags & (LZ4 | ZSTD):
            return self.data[self.start : self.start + self.size]
        packed, out = self.data[self.start : self.start + self.packed], ctypes.create_string_buffer(self.size)
        if self.flags & LZ4:
            ctypes.CDLL("liblz4.so.1").LZ4_decompress_safe(packed, out, len(packed), self.size)
        else:
            ctypes.CDLL("libzstd.so.1").ZSTD_decompress(
                out, ctypes.c_size_t(self.size), packed, ctypes.c_size_t(len(packed))
            )
        return out.raw

    def is_empty(self):
        return self.size <= EMPTY_LIMIT and self.content().startswith(b"\177ELF") and b".text." not in self.content()

    def toolkit(self):
        """An older cubin has the number in place of ELF's version, and a newer one names its assembler."""
        content = self.content()
        if content[7:8] == b"\x33":
            return "{}.{}".format(*divmod(struct.unpack_from("<I", content, 20)[0], 10))
        found = re.search(rb"Cuda compilation tools, release (\d+\.\d)", content[: 1 << 14])
        return found and found[1].decode()


def containers(data, at, end):
    while (at := data.find(MAGIC, at, end)) >= 0:
        entries, following, at = [], min(at + 16 + struct.unpack_from("<Q", data, at + 8)[0], end), at + 16
        while at + 48 <= following:
            entries.append(Entry(data, at))
            at = entries[-1].start + entries[-1].room
        yield entries
        at = following


def describe(data, at, size):
    """`objects` has the runs of alike objects in the order of linking, such as "38 sm_80 sm_90a compute_120@8.7"."""
    full, empty, toolkit = [], [], None
    for entries in containers(data, at, at + size):
        cubins = [entry for entry in entries if entry.kind == CUBIN]
        words = " ".join(dict.fromkeys(entry.word for entry in entries))
        (empty if cubins and all(entry.is_empty() for entry in cubins) else full).append(words)
        if cubins and not toolkit and len(full + empty) <= 8:
            toolkit = cubins[0].toolkit()
    runs = [(words, len(list(run))) for words, run in itertools.groupby(full)]
    facts = {
        "toolkit": toolkit,
        "objects": [f"{count} {words}" for words, count in (runs if len(runs) <= RUN_LIMIT else Counter(full).items())],
        "empty": [f"{count} {words}" for words, count in Counter(empty).items()],
    }
    return {key: value for key, value in facts.items() if value}
