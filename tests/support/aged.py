"""Environments that have aged as people's do. Run this file to draw tests/real/aged.jsonl anew.

Nothing is broken by hand: a version of some day is installed beside today's dependencies, or one package is upgraded
alone. The draw needs an index with true upload dates. What it writes is exact versions, which need none.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
UV = shutil.which("uv") or CHECKOUT / "build/uv/bin/uv"
CASES = CHECKOUT / "tests/real/aged.jsonl"
DAYS = "2023-03-01", "2023-09-01", "2024-02-01", "2024-07-01", "2025-01-01"
# As DISTRIBUTION or DISTRIBUTION:MODULE.
PLAIN = """statsmodels xarray dask:dask.array shap lightgbm xgboost category-encoders:category_encoders gensim librosa
networkx plotnine geopandas astropy:astropy.table numexpr tables pyod:pyod.models.knn sktime:sktime.forecasting.base
scanpy feature-engine:feature_engine.selection yellowbrick scikit-optimize:skopt lifelines pmdarima onnxruntime
tensorboardx:tensorboardX mlflow-skinny:mlflow fastapi flask langchain-core:langchain_core.prompts openai streamlit
pandera polars altair bokeh:bokeh.plotting zarr nibabel imgaug mne hdbscan pydantic-settings:pydantic_settings
tsfresh pingouin great-tables:great_tables
catboost prophet emcee lmfit mapie:mapie.regression eli5 folium dash tslearn:tslearn.clustering stumpy arch
linearmodels cvxpy ruptures pynndescent opentsne:openTSNE fairlearn:fairlearn.metrics hyperopt nltk textblob tiktoken
sqlmodel llama-index-core:llama_index.core qdrant-client:qdrant_client tensorboard:tensorboard.plugins.hparams.api
pandas-datareader:pandas_datareader yfinance soundfile
pyts:pyts.classification cartopy:cartopy.crs mplfinance prince pykalman kmodes:kmodes.kmodes skrub
pyjanitor:janitor quantstats litellm scikit-survival:sksurv.linear_model dython missingno rasterio
instructor pymoo:pymoo.core.problem pyreadr phik sweetviz tensorly""".split()
HEAVY = """peft diffusers:diffusers.pipelines.stable_diffusion.pipeline_stable_diffusion timm torchmetrics
open-clip-torch:open_clip lightning skorch gpytorch monai torch-geometric:torch_geometric pyro-ppl:pyro captum:captum.attr
flax:flax.linen equinox chex dm-haiku:haiku distrax blackjax diffrax jaxopt e3nn-jax:e3nn_jax rlax
segmentation-models-pytorch:segmentation_models_pytorch pytorch-ignite:ignite.metrics torchio lpips torchdiffeq
tensordict pytorch-tabnet:pytorch_tabnet.tab_model optimum:optimum.exporters.tasks keybert colbert-ai:colbert e3nn
gluonts:gluonts.torch optimistix gpjax dm-pix:dm_pix brax:brax.envs
ott-jax:ott.geometry.pointcloud adapters mctx clu:clu.metrics jax-md:jax_md botorch opacus""".split()
UPGRADED = "numpy scipy pandas scikit-learn pydantic protobuf matplotlib jax transformers huggingface-hub pyarrow werkzeug"
# Each version of torch is gigabytes, so all the environments share one.
TORCH = {"torch": "2.8.0", "torchvision": "0.23.0", "torchaudio": "2.8.0"}
WITH_TORCH = "torch", "nvidia-", "triton", "sympy", "typing-extensions", "mpmath", "lit", "cmake"


def resolve(requirements, day=None):
    words = [UV, "pip", "compile", "-", "--python-version=3.11", "--only-binary=:all:", "--no-header", "--no-annotate"]
    words += [f"--exclude-newer={day}"] * bool(day)
    done = subprocess.run(words, input="\n".join(requirements), capture_output=True, text=True, timeout=300)
    return dict(line.split("==") for line in done.stdout.split() if "==" in line)


def pins(versions):
    return [f"{name}=={version}" for name, version in sorted(versions.items())]


def on_shared_torch(versions):
    shared = {name: version for name, version in TORCH.items() if name in versions}
    rest = {n: v for n, v in versions.items() if not n.startswith(WITH_TORCH) or n.startswith(("torch-", "torchmetrics"))}
    return resolve(pins(rest | shared)) if shared else versions


def upgraded(versions, name):
    """As `pip install -U NAME` leaves it: a dependency moves only if it has to, and dependents are not asked."""
    newest = resolve([name])
    words = [UV, "pip", "compile", "-", "--python-version=3.11", "--only-binary=:all:", "--no-header", "--no-annotate"]
    preferred = Path(os.environ.get("TMPDIR", "/tmp"), f"aged-{os.getpid()}-{id(versions)}.txt")
    preferred.write_text("\n".join(pins(versions)))
    wanted = [f"{name}=={newest[name]}"] if name in newest else []
    wanted += [f"{n}=={v}" for n, v in TORCH.items() if n in newest and n in versions]
    done = subprocess.run([*words, "-o", preferred], input="\n".join(wanted), capture_output=True, text=True, timeout=300)
    preferred.unlink()
    moved = dict(line.split("==") for line in done.stdout.split() if "==" in line)
    return versions | moved if moved else {}


def draw(entry, story):
    name, _, module = entry.partition(":")
    pick = random.Random(f"{name} {story}")
    day = pick.choice(DAYS)
    then = on_shared_torch(resolve([name], day))
    if name not in then:
        return None
    if story == "pinned":
        told = f"{name}=={then[name]}, of {day}, installed today"
        versions = resolve([f"{name}=={then[name]}", *pins({n: v for n, v in TORCH.items() if n in then})])
    else:
        movers = [name] if story == "newcomer" else [n for n in UPGRADED.split() if n in then]
        mover = pick.choice(movers) if movers else name
        told, versions = f"{name} installed on {day}; {mover} upgraded today", upgraded(then, mover)
    if not versions or versions == then or versions.get("torch", TORCH["torch"]) != TORCH["torch"]:
        return None
    # By package, so that no package is in both halves.
    half = "work" if zlib.crc32(name.encode()) % 2 else "held-out"
    return {"id": f"{story}/{name}", "half": half, "story": told, "module": module or name, "pins": " ".join(pins(versions))}


def cases(half):
    """In a seeded order, so that any number from the start is a fair sample."""
    return [case for case in map(json.loads, CASES.read_text().splitlines()) if case["half"] == half]


class Aged:
    """One case, installed in `folder`."""

    def __init__(self, case, folder, program):
        self.module, self.folder, self.program = case["module"], Path(folder), program
        self.python = self.folder / "venv/bin/python"
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("LD_", "PYTHON", "CONDA_", "CUDA_"))}
        self.env |= {"VIRTUAL_ENV": f"{folder}/venv", "PATH": f"{Path(UV).parent}:{os.environ['PATH']}"}
        self.env |= {"HF_HUB_OFFLINE": "1", "PYTHONDONTWRITEBYTECODE": "1", "MPLCONFIGDIR": str(folder)}
        self.built = not (
            self.run(UV, "venv", "--python=3.11", "venv").returncode
            or self.run(UV, "pip", "install", "--no-deps", "--only-binary=:all:", *case["pins"].split()).returncode
        )

    def run(self, *words):
        start = time.monotonic()
        done = subprocess.run(
            words, cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
        done.seconds = time.monotonic() - start
        return done

    def whyload(self, *words):
        return self.run(self.program, *words, "--python", self.python)

    def imports(self, module=None):
        done = self.run(self.python, "-c", f"import {module or self.module}")
        # Some extensions go on after NumPy has refused them, and crash at their first array.
        done.returncode |= "numpy.core.multiarray failed to import" in done.stderr
        return done

    def is_true(self, error):
        """An error is about the target or what it requires, which the target may import only when it is used."""
        module = (error.get("package") or self.module).replace("-", "_")
        files = [item["path"] or "" for item in error["evidence"] if item["label"] == "file"]
        extensions = [path.partition("site-packages/")[2].partition(".")[0] for path in files if path.endswith(".so")]
        done = self.imports(", ".join([module, *extensions]).replace("/", "."))
        return bool(done.returncode) and f"No module named '{module}'" not in done.stderr

    def installed(self):
        return sorted(path.name for path in self.folder.glob("venv/lib/*/site-packages/*.dist-info"))

    def unmet(self):
        lines = self.run(UV, "pip", "check").stderr.splitlines()
        return {line.partition(", but")[0] for line in lines if " requires " in line}

    def judge(self, by_hand=False):
        """What check, fix and undo make of it. The cure can be timed again by hand, with the wheels cached."""
        real, findings = self.imports(), json.loads(self.whyload("check", "--json", self.module).stdout)["findings"]
        errors = [finding for finding in findings if finding["severity"] == "error"]
        result = {"fails": bool(real.returncode), "named": bool(errors)}
        if not real.returncode:
            return result | {"false": not all(map(self.is_true, errors))}
        before, unmet = self.installed(), self.unmet()
        fix = self.whyload("fix", "--install", "--yes", "--json", self.module)
        plan, after = json.loads(fix.stdout or "{}").get("plan", {}), self.imports()
        result |= {"error": real.stderr.strip().splitlines()[-1][:160], "said": fix.stderr, "cured": not after.returncode}
        result |= {"moves": len(plan.get("changes", ())), "seconds": fix.seconds}
        result["harmed"] = bool(self.unmet() - unmet) or (fix.returncode == 0 and not result["cured"])
        result["harmed"] |= bool(self.whyload("undo", "--yes").returncode) or self.installed() != before
        if result["cured"] and by_hand:
            result["by_hand"] = self.run("sh", "-ec", "\n".join(plan["commands"])).seconds + self.imports().seconds
        return result


if __name__ == "__main__":
    wanted = [(entry, story) for entry in PLAIN + HEAVY for story in ("pinned", "upgraded", "newcomer")]
    random.Random(1).shuffle(wanted)
    with ThreadPoolExecutor(int(os.environ.get("WHYLOAD_JOBS", 3))) as pool:
        drawn = [case for case in pool.map(lambda pair: draw(*pair), wanted) if case]
    CASES.write_text("".join(json.dumps(case) + "\n" for case in drawn))
    print(f"{len(drawn)} environments", file=sys.stderr)
