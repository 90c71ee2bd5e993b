"""One more package for a working torch stack: by `whyload install`, and as a plain `pip install` would have it."""

import json
import os
import pty
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from environments import base_python
from wheels import UV


@dataclass(frozen=True)
class Stack:
    requirements: str
    machine: tuple[str, ...]
    additions: str


# whyload uses pip where it is installed, and otherwise uv. Both drivers run CUDA 12 and not CUDA 13.
STACKS = {
    "uv": Stack(
        "torch==2.8.0 torchvision==0.23.0 torchaudio==2.8.0 transformers==4.56.1 numpy==2.2.6",
        ("--gpu", "A100", "--driver", "570.86"),
        "xformers torchcodec bitsandbytes ultralytics peft sentence-transformers torchao diffusers vllm "
        "pyannote.audio trl openai-whisper lightning unsloth whisperx",
    ),
    "pip": Stack(
        "torch==2.7.1 torchvision==0.22.1 torchaudio==2.7.1 transformers==4.46.3 numpy==1.26.4 pip==25.2",
        ("--gpu", "RTX 3090", "--driver", "535.183"),
        "opencv-python timm accelerate datasets gradio librosa kornia open-clip-torch torchmetrics onnxruntime-gpu "
        "faster-whisper xformers albumentations speechbrain torchdata",
    ),
}
MODULES = {
    "opencv-python": "cv2",
    "onnxruntime-gpu": "onnxruntime",
    "open-clip-torch": "open_clip",
    "openai-whisper": "whisper",
}
JUDGE = """
import importlib, json, sys
failed = {}
for name, code in {
    "torch": "import torch; torch.ones(2).numpy(); assert torch.version.cuda.startswith('12'), 'needs a newer driver'",
    "torchvision": "import torch, torchvision; torchvision.ops.nms(torch.ones(1, 4), torch.ones(1), 0.5)",
    "torchaudio": "import torchaudio",
    "transformers": "from transformers import BertModel",
    "new": "import " + sys.argv[1],
}.items():
    try:
        exec(code)
    except Exception as error:
        failed[name] = repr(error)[:300]
print("\\n" + json.dumps(failed))
"""


def run(*words, timeout=1500):
    return subprocess.run([str(word) for word in words], capture_output=True, text=True, timeout=timeout, cwd="/")


def failures(prefix, package="sys"):
    """By the real imports. The added package is called `new`."""
    done = run(prefix / "bin/python", "-c", JUDGE, MODULES.get(package, package.replace("-", "_")))
    return json.loads(done.stdout.splitlines()[-1]) if done.returncode == 0 else {"torch": done.stderr[-300:]}


def build(prefix, stack):
    assert run(UV, "venv", "-p", base_python("3.11"), prefix).returncode == 0
    assert run(UV, "pip", "install", "-p", prefix, *stack.requirements.split()).returncode == 0
    assert not failures(prefix)


def clone(base, prefix):
    shutil.rmtree(prefix, ignore_errors=True)
    subprocess.run(["cp", "-al", base, prefix], check=True)
    return prefix


def files(prefix):
    return {
        os.path.join(folder, name): os.lstat(os.path.join(folder, name))[6:9:2]
        for folder, _, names in os.walk(prefix)
        for name in names
        if "__pycache__" not in folder and "whyload" not in os.path.relpath(os.path.join(folder, name), prefix)
    }


def at_a_terminal(*words):
    """Agrees to each plan, and to no other index."""
    ours, theirs = pty.openpty()
    said = b""
    with subprocess.Popen(words, stdin=theirs, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, cwd="/") as process:
        while text := os.read(process.stdout.fileno(), 65536):
            said += text
            if said.endswith(b"[y/N] "):
                os.write(ours, b"y\n" if said.endswith(b"Go ahead? [y/N] ") else b"n\n")
    os.close(ours)
    os.close(theirs)
    return process.returncode, said.decode()


def with_whyload(whyload, prefix, stack, package):
    python = prefix / "bin/python"
    before, start = files(prefix), time.monotonic()
    status, said = at_a_terminal(whyload, "install", package, "--python", python, *stack.machine)
    changed = files(prefix) != before
    result = {"installed": status == 0, "seconds": round(time.monotonic() - start), "said": said, "changed": changed}
    result["failures"] = failures(prefix, package) if changed else {}
    result["restored"] = not changed or (
        run(whyload, "undo", "--python", python, "--yes").returncode == 0 and files(prefix) == before
    )
    return result


def with_pip(prefix, package):
    """pip decides, and uv, which is much faster on large wheels, installs exactly that."""
    report, pip = prefix / "report.json", [base_python("3.12"), "-m", "pip", "--python", prefix / "bin/python"]
    done = run(*pip, "install", "--dry-run", "--report", report, package)
    if done.returncode:
        return {"installed": False, "said": done.stderr[-600:], "failures": {}}
    chosen = ["{name}=={version}".format(**each["metadata"]) for each in json.loads(Path(report).read_text())["install"]]
    done = run(UV, "pip", "install", "-p", prefix, "--no-deps", *chosen)
    return {"installed": done.returncode == 0, "said": done.stderr, "failures": failures(prefix, package)}
