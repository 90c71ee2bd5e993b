# Its library is in a second distribution, which an extra chooses on Linux.
# Sources: the metadata of mlx, mlx-cpu and mlx-cuda-12.
format: 1
title: MLX
distributions: [mlx]
parts: [mlx-metal, mlx-cpu, "mlx-cuda*"]

builds:
  - {when: {os: macos}, vendor: other}
  - {when: {links: {lib/libmlx.so: "libcublas*"}}, vendor: nvidia, toolkit: {linked: lib/libmlx.so}, kernels: libmlx.so}
  - {when: {installed: mlx-cpu}, vendor: cpu}
  - vendor: unknown

loads:
  - {at: imported, import: mlx.core}

gpu_build:
  - {when: {gpu.vendor: nvidia}, remove: mlx-cpu, install: "mlx[cuda]=={version}"}

tests:
  - name: product
    run: |
      import mlx.core as mx
      square = mx.ones((16, 16), stream=mx.gpu)
      mx.matmul(square, square, stream=mx.gpu).sum().item()
  - name: Metal
    needs: mps
    run: |
      import mlx.core as mx
      mx.ones((16, 16), stream=mx.gpu).sum().item()
