"""Builds that authors publish themselves. A local server stands in for each site, with the real one's layout."""

import functools
import http.server
import json
import re
import sys
import threading

import pytest
from machine import CHECKOUT, library_bytes
from wheels import Shop

TAG = "cp{}{}".format(*sys.version_info)
GPU = "--gpu", "A100", "--driver", "570.86"
RELEASES = "Dao-AILab/flash-attention/releases/download"


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_request(self, *_):
        self.server.asked.append(self.path)

    def log_message(self, *_):
        pass


@pytest.fixture
def shop(tmp_path, request):
    shop = Shop(tmp_path, getattr(request, "param", "uv"))
    shop.write("site-root/index.html", "")
    handler = functools.partial(Handler, directory=shop.path("site-root"))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        shop.asked = server.asked = []
        for name in "flash_attn", "torch_scatter":
            text = (CHECKOUT / f"data/packages/{name}.yaml").read_text()
            shop.write(f"data/{name}.yaml", re.sub(r"https://[\w.]+", f"http://127.0.0.1:{server.server_port}", text))
        shop.env["WHYLOAD_DATA"] = str(shop.path("data"))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for version, cuda in ("2.8.0", "12.8"), ("2.10.0", "12.8"):
            source = f"__version__ = {version!r}\ncuda = {cuda!r}\n"
            shop.offer(f"torch {version}", {"torch/__init__.py": f"VERSION = {version!r}", "torch/version.py": source})
        for version in "2.8.2", "2.8.3":
            shop.write(f"index/flash_attn-{version}.tar.gz", "")
        yield shop
        server.shutdown()


def publish_flash(shop, version, torch):
    folder = shop.write(f"site-root/{RELEASES}/v{version}/index.html", "").parent
    wheel = shop.offer(f"flash-attn {version}", {"flash_attn/__init__.py": f"VERSION = {torch!r}"}, ["torch"], folder)
    wheel.rename(folder / f"flash_attn-{version}+cu12torch{torch}cxx11abiTRUE-{TAG}-{TAG}-linux_x86_64.whl")


def install(shop, *words):
    return shop.report("install", "--yes", *GPU, *words)


def commands(report):
    return [fix["command"] or "" for fix in report["findings"][0]["fixes"]]


@pytest.mark.parametrize("shop", ["pip", "uv"], indirect=True)
def test_the_build_for_the_installed_torch(shop):
    shop.put("torch==2.8.0")
    publish_flash(shop, "2.8.3", "2.10")
    publish_flash(shop, "2.8.2", "2.8")
    before = shop.contents()
    assert install(shop, "flash-attn")["ok"]
    assert (shop.version("flash_attn"), shop.version("torch")) == ("2.8", "2.8.0")
    assert shop.report("undo")["ok"] and shop.contents() == before


def test_the_site_is_not_contacted_without_a_yes(shop):
    shop.put("torch==2.8.0")
    publish_flash(shop, "2.8.3", "2.8")
    report = shop.report("install", "--dry-run", *GPU, "flash-attn")
    assert report["findings"][0]["code"] == "wheel-missing" and RELEASES in json.dumps(report)
    assert shop.whyload("install", *GPU, "flash-attn").returncode and shop.whyload("advise", "flash-attn").returncode
    assert not shop.asked


def test_a_torch_that_has_a_build_is_offered_and_not_forced(shop):
    shop.put("torch==2.10.0")
    publish_flash(shop, "2.8.3", "2.8")
    report = install(shop, "flash-attn")
    assert not report["ok"] and shop.version("torch") == "2.10.0"
    assert commands(report)[0].startswith("whyload install flash-attn torch==2.8.0 --python ")
    assert install(shop, "flash-attn", "torch==2.8.0")["ok"] and shop.version("flash_attn") == "2.8"


def test_with_no_torch_the_newest_that_has_a_build_is_taken(shop):
    publish_flash(shop, "2.8.3", "2.8")
    assert install(shop, "flash-attn")["ok"] and shop.version("torch") == "2.8.0"


def test_a_page_of_links(shop):
    shop.put("torch==2.8.0")
    page = shop.write("site-root/whl/torch-2.8.0+cu128.html", "")
    kernels = library_bytes("_version_cuda.so", {"code": ["sm_80"]})
    files = {"torch_scatter/__init__.py": "", "torch_scatter/_version_cuda.so": kernels}
    wheel = shop.offer("torch-scatter 2.1.2+pt28cu128", files, folder=page.parent)
    page.write_text(f'<a href="{wheel.name}">{wheel.name}</a>')
    report = install(shop, "torch-scatter")
    assert report["ok"] and shop.imports("torch_scatter"), json.dumps(report["findings"])


def test_the_build_command_waits_for_a_compiler(shop):
    shop.put("torch==2.8.0")
    shop.env["CUDA_HOME"] = str(shop.path("data"))
    report = install(shop, "flash-attn", "--keep", "torch")
    assert "compiler-missing" in [finding["code"] for finding in report["findings"]]
    assert "--no-build-isolation" not in json.dumps(commands(report))


def test_the_build_command_is_for_this_gpu(shop):
    shop.write("index/llama_cpp_python-0.3.16.tar.gz", "")
    report = shop.report("install", "--dry-run", *GPU, "llama-cpp-python")
    assert "-DCMAKE_CUDA_ARCHITECTURES=80" in commands(report)[-1]
    assert re.search(r"PARALLEL_LEVEL=\d+\n.* llama-cpp-python$", commands(report)[-1])


def test_fix_takes_the_build_for_the_torch_that_is_there_now(shop):
    symbol = "_ZN3c104cuda9SetDeviceEi"
    version = "__version__ = '2.8.0'\ncuda = '12.8'\n"
    library = library_bytes("libc10.so", {"defines": ["_ZN3c104cuda9SetDeviceEa"]})
    shop.have("torch 2.8.0", {"torch/__init__.py": "", "torch/version.py": version, "torch/lib/libc10.so": library})
    extension = library_bytes("kernels.so", {"needs": ["libc10.so"], "rpath": "$ORIGIN/../torch/lib", "uses": [symbol]})
    files = {"flash_attn/__init__.py": "import torch\nfrom . import kernels", "flash_attn/kernels.so": extension}
    shop.have("flash-attn 2.8.3", files, ["torch"])
    publish_flash(shop, "2.8.3", "2.8")
    assert RELEASES in commands(shop.report("check", "flash_attn"))[-2]
    report = shop.report("fix", "--yes", "--install", "--keep", "torch", "flash_attn")
    assert report["ok"] and shop.version("flash_attn") == "2.8", json.dumps([report["findings"], report["plan"]])
