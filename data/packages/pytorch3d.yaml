# The top-level import loads nothing. The package index has no wheel for Linux or Windows, and no source.
# Sources: INSTALL.md and setup.py in 0.7.9.
format: 1
title: PyTorch3D
distributions: [pytorch3d]

builds:
  # Beside a CPU build of PyTorch, the problem is PyTorch's.
  - {unless: {package.torch.vendor: [nvidia, amd]}, vendor: unknown}
  - {when: {gpu_code: "no"}, vendor: cpu}

loads:
  - {at: first-use, import: torch, install: torch}
  - {at: first-use, open: "_C*{ext}", error: "ImportError: {error}"}

gpu_build:
  - {install: pytorch3d, from_source: true}

wheels:
  - when: {os: linux, package.torch.vendor: nvidia}
    find_links: "https://dl.fbaipublicfiles.com/pytorch3d/packaging/wheels/py{python.major}{python.minor}\
      _cu{package.torch.toolkit.major}{package.torch.toolkit.minor}\
      _pyt{package.torch.version.major}{package.torch.version.minor}{package.torch.version.patch}/download.html"

source:
  - url: git+https://github.com/facebookresearch/pytorch3d.git@stable
    isolation: false
    requires: [torch, ninja]
    gigabytes_per_job: 4
    variables: {FORCE_CUDA: "1", MAX_JOBS: "{jobs}", TORCH_CUDA_ARCH_LIST: "{gpu.capability}"}

compile:
  - like: torch

tests:
  - name: neighbours
    run: |
      import torch, pytorch3d.ops
      points = torch.eye(3, device="cuda")[None]
      pytorch3d.ops.knn_points(points, points).dists.sum().item()
