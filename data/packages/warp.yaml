# It opens its runtime at the first call. That holds NVRTC, so it needs no toolkit.
# Source: the wheel, and the class Runtime in context.py.
format: 1
title: Warp
distributions: [warp-lang]
caches: WARP_CACHE_PATH

loads:
  - at: first-use
    open: {file: [bin/warp.so, bin/warp.dll, bin/libwarp.dylib]}
    error: "RuntimeError: Failed to load the shared library '{name}'"

tests:
  - name: array
    run: |
      import warp
      warp.config.quiet = True
      warp.full(4, 1.0, device="cuda").numpy()
