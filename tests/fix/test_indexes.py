"""Which addresses the installers contact, and what is left when one fails. The servers are the tests' own."""

import base64
import json
import os
import signal
import threading

import pytest
from served import served
from wheels import Shop, until

GPU = ["--gpu", "A100", "--driver", "570.86.10"]
GEO = """format: 1
title: Geo
builds:
  - {{when: {{file: kernels}}, vendor: other}}
  - {{vendor: cpu}}
gpu_build:
  - {{remove: geo, install: geo, index: "{index}"}}
"""


either = pytest.mark.parametrize("shop", ["pip", "uv"], indirect=True)


@pytest.fixture
def shop(tmp_path, request):
    """The configured index is served too, and for uv in a way that outranks --index-url."""
    shop = Shop(tmp_path, getattr(request, "param", "uv"))
    shop.have("app 1", {"app.py": "import addon\n"}, ["addon"])
    shop.path("home/.config/uv/uv.toml").unlink()
    with served(shop.index) as shop.server:
        del shop.env["PIP_NO_INDEX"], shop.env["PIP_FIND_LINKS"]
        shop.env.update(PIP_INDEX_URL=f"{shop.server.address}/simple", UV_INDEX=f"{shop.server.address}/simple")
        shop.env.update(UV_DEFAULT_INDEX=f"{shop.server.address}/simple", PIP_RETRIES="0", UV_HTTP_RETRIES="0")
        yield shop


@either
def test_another_index_needs_a_yes_and_serves_only_the_packages_that_need_it(shop):
    (folder := shop.path("theirs")).mkdir()
    shop.have("geo 1", {"geo/__init__.py": ""})
    shop.offer("kernels 1+cu128", requires=["common", "special"], folder=folder)
    for title in "common 2", "special 1":
        shop.offer(title, folder=folder)
    for title in "kernels 1", "common 1":
        shop.offer(title)
    with served(folder) as other:
        need = f"{{at: first-use, import: kernels, install: kernels==1+cu128, index: '{other.address}/cu128'}}"
        shop.write("data/geo.yaml", f"format: 1\ntitle: Geo\nloads:\n  - {need}\n")
        shop.env["WHYLOAD_DATA"] = str(shop.path("data"))
        for words in ["--dry-run", "--yes"], []:
            done = shop.whyload("fix", "geo", "--install", *GPU, *words)
            assert other.address in done.stdout and not other.asked, done.stdout + done.stderr
        done = shop.fix("geo", *GPU)
        assert [shop.version(name) for name in ("kernels", "common", "special")] == ["1+cu128", "1", "1"], done.stdout
        assert not [path for path in other.asked if "common" in path]


def test_an_earlier_version_is_taken_only_without_a_yes_to_the_other_index(shop):
    (folder := shop.path("theirs")).mkdir()
    shop.offer("geo 0.0.1", {"geo/__init__.py": ""})
    shop.offer("geo 0.0.2", {"geo/__init__.py": ""})
    shop.have("geo 0.0.3", {"geo/__init__.py": ""})
    shop.offer("kernels 1", folder=folder)
    with served(folder) as other:
        need = f"when: {{version: '>=0.0.3'}}, at: first-use, import: kernels, install: kernels, index: '{other.address}/x'"
        shop.write("data/geo.yaml", f"format: 1\ntitle: Geo\nloads:\n  - {{{need}}}\n")
        shop.env["WHYLOAD_DATA"] = str(shop.path("data"))
        assert "move geo from 0.0.3 to 0.0.2" in shop.whyload("fix", "geo", "--install", "--dry-run", *GPU).stdout
        assert not other.asked and shop.fix("geo", *GPU).returncode == 0
        assert shop.path("site/geo-0.0.3.dist-info").exists() and shop.version("kernels") == "1"


def test_a_build_that_only_its_index_tells_apart_comes_from_that_index(shop):
    (folder := shop.path("theirs")).mkdir()
    shop.offer("geo 1", {"geo/__init__.py": "VERSION = 'plain'\n"})
    shop.put("geo")
    shop.offer("geo 2", {"geo/__init__.py": "VERSION = 'plain'\n"})
    shop.offer("geo 1", {"geo/__init__.py": "VERSION = 'theirs'\n", "geo/kernels": ""}, folder=folder)
    with served(folder) as other:
        shop.write("data/geo.yaml", GEO.format(index=f"{other.address}/gpu"))
        done = shop.fix("geo", *GPU, env={"WHYLOAD_DATA": str(shop.path("data"))})
        assert shop.version("geo") == "theirs", done.stdout + done.stderr


@pytest.mark.parametrize("shop", ["pip"], indirect=True)
def test_a_wheel_is_downloaded_once(shop):
    wheel = shop.offer("addon 1")
    assert shop.fix("app").returncode == 0
    assert shop.server.asked.count(f"/{wheel.name}") == 1


@either
def test_a_failed_download_leaves_everything_as_it_was(shop):
    shop.offer("addon 1")
    shop.server.admits, shop.server.refusal = lambda request: not request.path.endswith(".whl"), 403
    before, done = shop.contents(), shop.fix("app")
    assert done.returncode and "a download failed" in " ".join((done.stdout + done.stderr).split())
    assert shop.contents() == before


def test_an_interrupt_in_a_download_leaves_everything_as_it_was(shop):
    shop.offer("addon 1")
    shop.path("scratch").mkdir()
    shop.env["TMPDIR"], release = str(shop.path("scratch")), threading.Event()
    shop.server.admits = lambda request: not request.path.endswith(".whl") or not release.wait(60)
    before, fix = shop.contents(), shop.launch("fix", "--yes", "--install", "app")
    until(lambda: any(path.endswith(".whl") for path in shop.server.asked))
    os.killpg(fix.pid, signal.SIGINT)
    said = fix.communicate(timeout=30)[0]
    release.set()
    assert "interrupted; the environment is as it was" in said and shop.contents() == before
    assert not list(shop.path("scratch").glob("whyload*"))


@either
@pytest.mark.parametrize("form", ["http://me:{secret}@{host}/{name}", "addon @ http://{host}/{name}?sig={secret}"])
def test_preview_fetches_a_wheel_whose_address_holds_a_secret(shop, form):
    secret, name = "Zq7xK2mP", shop.offer("addon 1").name
    password = "Basic " + base64.b64encode(f"me:{secret}".encode()).decode()
    shop.server.admits = lambda request: request.headers["Authorization"] == password or secret in request.path
    shop.server.refusal = 401
    line = form.format(secret="${TOKEN}", host=shop.server.address.removeprefix("http://"), name=name)
    shop.write("home/inner.txt", f"# private\r{line}\r")
    shop.write("home/wanted.txt", "-r 'inner.txt'\t# twice\n--requirement=inner.txt\n")
    report = shop.report("preview", "-r", "wanted.txt", env={"TOKEN": secret})
    assert [move["name"] for move in report["installs"]] == ["addon"] and secret not in json.dumps(report)


def test_requirements_files_that_include_each_other_many_times_are_read_once(tmp_path):
    shop = Shop(tmp_path)
    for level in range(15):
        shop.write(f"home/{level}.txt", f"-r {level + 1}.txt\n" * 9)
    shop.write("home/15.txt", "-r 0.txt\n")
    assert shop.report("preview", "-r", "0.txt")["installs"] == []
