import os

from environments import CACHE

# uv keeps every wheel that it has unpacked. Here the cache's budget covers those too.
os.environ.setdefault("UV_CACHE_DIR", str(CACHE / "uv"))
