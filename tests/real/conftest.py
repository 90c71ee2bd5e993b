import os

from environments import CACHE
from wheels import UV

# uv keeps every wheel that it has unpacked. Here the cache's budget covers those too.
os.environ.setdefault("UV_CACHE_DIR", str(CACHE / "uv"))
# `make test-real` installs uv into the build folder, and the machine may have no other.
os.environ["PATH"] += f"{os.pathsep}{UV.parent}"
