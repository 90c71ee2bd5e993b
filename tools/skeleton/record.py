"""The skeleton of one installed wheel."""

import os
import re
from pathlib import Path

import native
import source

VALUE_FILES = re.compile(r"([^/]+/){1,3}\w*(version|version_info|build_info|build_config|package_info)_*\.py")
NOTABLE_FILES = re.compile(
    r".*(libdevice[\d.]*\.bc|\.icd|/include/(cuda|cuda_runtime|cuda_fp16|cusparse|cublas_v2|cusolverDn)\.h)"
)
LOOSE_KERNELS = ".cu", ".cubin", ".fatbin", ".ptx", ".hsaco"  # one file of each kind is listed
IDLE_EXTRAS = re.compile(r"extra == .(dev|test|doc|lint|bench|example|check|all|ci|typ|quality|build)")
VALUE_LIMIT = 400
MANY_NATIVES = 80


def present(facts):
    return {key: value for key, value in facts.items() if value}


def modules(environment, imports, wheel):
    found, seen = {}, set()
    for path in sorted(
        (path for path in wheel.files if path.endswith(".py")), key=lambda path: (path.count("/"), path)
    ):
        alone = environment.is_read(path) or (
            (path in imports.events or path in imports.doors(wheel)) and imports.stands_alone(path, wheel)
        )
        if not alone and not VALUE_FILES.fullmatch(path):
            continue
        file, words = environment.site / path, environment.words_for(path)
        values = source.values(file, ["*"] if VALUE_FILES.fullmatch(path) else [*words, "__version__"])
        facts = {
            "values": {name: value for name, value in values.items() if len(value) < VALUE_LIMIT or name in words},
            "steps": alone and imports.steps(path, wheel, seen),
            "functions": source.functions(file, words),
        }
        facts["holds"] = [
            text for text in dict.fromkeys(environment.texts_for(path)) if text.encode() in file.read_bytes()
        ]
        facts["names"] = [name for name in source.names(file, words) if name not in values | facts["functions"]]
        if alone or facts["values"]:
            found[path] = present(facts)
    return dict(sorted(found.items()))


def natives(environment, imports, wheel):
    """Of a very large set, only the files that the import loaded or a package file opens, with those that they need."""
    if len(wheel.natives) <= MANY_NATIVES:
        return wheel.natives
    mapped = set(map(environment.relative, imports.observed["mapped"]))
    by_name = {Path(path).name: path for path in wheel.natives}
    kept = [path for path in wheel.natives if path in mapped or environment.is_opened(path)]
    for path in kept:
        kept += {by_name[need] for need in environment.elf(path).tagged(1) if need in by_name}.difference(kept)
    return sorted(kept)


def skeleton(environment, imports, wheel):
    metadata, sources = wheel.distribution, modules(environment, imports, wheel)
    binaries = natives(environment, imports, wheel)
    folders = {str(folder) for path in [*sources, *binaries] for folder in Path(path).parents}
    plain = {path for path in wheel.files if path.endswith("/__init__.py") and os.path.dirname(path) in folders}
    asked = sorted(filter(environment.is_read, wheel.files))
    plain |= {*sources, *asked, *filter(NOTABLE_FILES.fullmatch, wheel.files)}
    plain |= {*{Path(path).suffix: path for path in sorted(wheel.files) if path.endswith(LOOSE_KERNELS)}.values()}
    described = {
        "modules": present(sources),
        "headers": {path: source.defines(environment.site / path) for path in asked if path.endswith(".h")},
        "json": {path: source.json_scalars(environment.site / path) for path in asked if path.endswith(".json")},
        "natives": {
            path: native.describe(environment.elf(path), environment.library, environment.texts_for(path))
            for path in binaries
        },
    }
    facts = {
        "name": metadata.name,
        "version": metadata.version,
        "tags": re.findall(r"^Tag: (\S+)", metadata.read_text("WHEEL") or "", re.M),
        "file_count": len(wheel.files),
        "requires": [line for line in metadata.requires or [] if not IDLE_EXTRAS.search(line)],
        "files": sorted(plain.difference(*described.values())),
    }
    return present(facts | described)


def listing(environment):
    others = [wheel for wheel in environment.wheels if wheel not in environment.chosen]
    return {
        "wheels": [wheel.title for wheel in environment.chosen],
        "others": [f"{wheel.key}=={wheel.distribution.version}" for wheel in others],
    }
