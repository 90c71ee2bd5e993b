"""Writes an x86-64 shared object from the facts in a skeleton, with no compiler. The real loader accepts it."""

import struct

PAGE = 4096
HEADERS = 64 + 3 * 56
GLOBAL_FUNCTION, GLOBAL_OBJECT, JUMP_SLOT = 0x12, 0x11, 7


def elf_hash(name):
    value = 0
    for byte in name.encode():
        value = (value << 4) + byte
        value = (value ^ (value >> 24 & 0xF0)) & 0x0FFFFFFF
    return value


def code_entry(word, cubin):
    """`sm_90a`, `compute_120@8.7` or `lto_75`."""
    name, _, version = word.partition("@")
    kind, _, number = name.partition("_")
    major, minor = map(int, (version or "1.7").split("."))
    flags = {"a": 0x100000, "f": 0x200000}.get(number[-1], 0) | 0x11
    payload = cubin if kind == "sm" else b""
    head = struct.pack(
        "<HHIQ8xHHI8xQ",
        {"compute": 1, "sm": 2, "lto": 8}[kind],
        0x101,
        64,
        len(payload),
        minor,
        major,
        int(number.rstrip("af")),
        flags,
    )
    return head.ljust(64, b"\0") + payload


def fatbin(code):
    """A cubin is cut down to its magic number, its toolkit's version and the name of one function's section."""
    major, minor = map(int, code.get("toolkit", "0.0").split("."))
    start, data = struct.pack("<8s12xI", b"\177ELF\2\1\1\x33", major * 10 + minor), b""
    for runs, cubin in (code.get("objects", []), start + b".text.k\0"), (code.get("empty", []), start):
        for count, *words in map(str.split, runs):
            entries = b"".join(code_entry(word, cubin) for word in words)
            data += (struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries) * int(count)
    return data


def chained(records):
    """Each record is a function of the distance to the next, which is 0 in the last."""
    return b"".join(record(0 if record is records[-1] else len(record(0))) for record in records)


class Writer:
    """One segment holds everything, so an address is an offset in the file."""

    def __init__(self):
        self.data, self.names, self.sections = bytearray(HEADERS), bytearray(1), []

    def name(self, text):
        self.names += text.encode() + b"\0"
        return len(self.names) - len(text.encode()) - 1

    def add(self, content, section=None):
        self.data += bytes(-len(self.data) % 8) + content
        at = len(self.data) - len(content)
        if section:
            self.sections.append((section, at, len(content)))
        return at

    def definitions(self, soname, versions):
        def record(index, name):
            at = self.name(name)
            return lambda step: struct.pack("<4H5I", 1, index == 1, index, 1, elf_hash(name), 20, step, at, 0)

        return chained([record(index, name) for index, name in enumerate([soname, *versions], 1)])

    def requirements(self, indexes):
        def item(name, index):
            at = self.name(name)
            return lambda step: struct.pack("<I2xHII", elf_hash(name), index, at, step)

        def record(file):
            items, at = chained([item(name, i) for (of, name), i in indexes.items() if of == file]), self.name(file)
            return lambda step: struct.pack("<HHIII", 1, len(items) // 16, at, 16, step) + items

        return chained([record(file) for file in dict.fromkeys(file for file, _ in indexes)])

    def symbols(self, facts, defines):
        """Writes the symbols with their hash table, versions and relocations, and gives the dynamic entries."""
        used = [
            (file, *word.partition("@")[::2]) for file, words in facts.get("uses", {}).items() for word in words.split()
        ]
        defined = dict(word.partition("@")[::2] for word in [*facts.get("defines", "").split(), *defines])
        own = list(dict.fromkeys(filter(None, defined.values())))
        wanted = dict.fromkeys((file, version) for file, _, version in used if version)
        indexes = {pair: index for index, pair in enumerate(wanted, len(own) + 2)}
        code = self.add(b"\x31\xc0\xc3", ".text")  # return 0
        rows = [(name, GLOBAL_FUNCTION, 0, indexes.get((file, version), 1)) for file, name, version in used]
        rows += [
            (name, GLOBAL_FUNCTION, code, own.index(version) + 2 if version else 1) for name, version in defined.items()
        ]
        rows += [
            (name, GLOBAL_OBJECT, self.add(struct.pack("<I", value)), 1)
            for name, value in facts.get("constants", {}).items()
        ]
        table = bytes(24) + b"".join(
            struct.pack("<IBxHQ8x", self.name(name), kind, bool(at), at) for name, kind, at, _ in rows
        )
        # One bucket, whose chain runs from the last symbol to the first.
        chain = struct.pack(f"<{len(rows) + 4}I", 1, len(rows) + 1, len(rows), 0, *range(len(rows)))
        slots = self.add(bytes(8 * (3 + len(used))))
        calls = b"".join(struct.pack("<QII8x", slots + 8 * (3 + i), JUMP_SLOT, i + 1) for i in range(len(used)))
        entries = [(6, self.add(table, ".dynsym")), (11, 24), (4, self.add(chain))]
        entries += [(3, slots), (23, self.add(calls)), (2, len(calls)), (20, 7)] if used else []
        if own or wanted:
            entries.append(
                (0x6FFFFFF0, self.add(struct.pack(f"<{len(rows) + 1}H", 0, *(row[3] for row in rows)), ".gnu.version"))
            )
        if own:
            entries += [
                (0x6FFFFFFC, self.add(self.definitions(facts.get("soname", ""), own))),
                (0x6FFFFFFD, len(own) + 1),
            ]
        if wanted:
            entries.append((0x6FFFFFFE, self.add(self.requirements(indexes), ".gnu.version_r")))
            entries.append((0x6FFFFFFF, len({file for file, _ in wanted})))
        return entries

    def section_headers(self):
        titles = b"\0" + b"".join(name.encode() + b"\0" for name, _, _ in self.sections) + b".shstrtab\0"
        self.add(titles, ".shstrtab")
        rows = [
            struct.pack(
                "<II4Q8xQ8x",
                titles.index(b"\0%s\0" % name.encode()) + 1,
                3 if name == ".shstrtab" else 1,
                2,
                at,
                at,
                size,
                1,
            )
            for name, at, size in self.sections
        ]
        return self.add(bytes(64) + b"".join(rows))


def shared_object(facts, defines=()):
    """`defines` are further symbols, which other files use."""
    out = Writer()
    entries = [(1, out.name(need)) for need in facts.get("needs", "").split()]
    entries += [
        (tag, out.name(facts[key])) for tag, key in ((14, "soname"), (15, "rpath"), (29, "runpath")) if facts.get(key)
    ]
    entries += [(30, 8)] * facts.get("bind_now", False) + [(0x6FFFFFFB, 0x8000000)] * facts.get("program", False)
    entries += out.symbols(facts, defines)
    entries += [(5, out.add(out.names, ".dynstr")), (10, len(out.names)), (0, 0)]
    dynamic = out.add(b"".join(struct.pack("<QQ", *entry) for entry in entries), ".dynamic")
    out.add(b"\0" + b"".join(text.encode() + b"\0" for text in facts.get("strings", [])), ".rodata")
    if facts.get("code"):
        out.add(fatbin(facts["code"]), ".nv_fatbin")
    size, sections, count = len(out.data), out.section_headers(), len(out.sections) + 1
    head = struct.pack("<7s9xHHI8xQQ4x6H", b"\177ELF\2\1\1", 3, 62, 1, 64, sections, 64, 56, 3, 64, count, count - 1)
    for kind, access, at, length, align in (
        (1, 7, 0, size, PAGE),
        (2, 6, dynamic, 16 * len(entries), 8),
        (0x6474E551, 6 | facts.get("executable_stack", False), 0, 0, 16),
    ):
        head += struct.pack("<II6Q", kind, access, at, at, at, length, length, align)
    return head + bytes(out.data[HEADERS:])
