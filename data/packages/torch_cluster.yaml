# An extension of PyTorch Geometric. Built where there is no CUDA toolkit, it silently has only CPU code.
# Sources: __init__.py, setup.py and README.md in 1.6.3.
format: 1
title: torch-cluster
distributions: [torch-cluster]

builds:
  # Beside a CPU build of PyTorch, the problem is PyTorch's.
  - {unless: {package.torch.vendor: [nvidia, amd]}, vendor: unknown}
  - {unless: {file: "_version_cuda*"}, vendor: cpu}

gpu_build:
  - when: {package.torch.vendor: nvidia}
    remove: torch-cluster
    install: torch-cluster
    find_links: "https://data.pyg.org/whl/torch-{package.torch.version.series}.0\
      +cu{package.torch.toolkit.major}{package.torch.toolkit.minor}.html"

wheels:
  - when: {package.torch.vendor: nvidia}
    find_links: "https://data.pyg.org/whl/torch-{package.torch.version.series}.0\
      +cu{package.torch.toolkit.major}{package.torch.toolkit.minor}.html"
  - when: {package.torch.vendor: cpu}
    find_links: "https://data.pyg.org/whl/torch-{package.torch.version.series}.0+cpu.html"

source:
  - isolation: false
    requires: [torch, ninja]
    gigabytes_per_job: 4
    variables: {FORCE_CUDA: "1", MAX_JOBS: "{jobs}", TORCH_CUDA_ARCH_LIST: "{gpu.capability}"}

compile:
  - like: torch

tests:
  - name: neighbours
    run: |
      import torch, torch_cluster
      points = torch.eye(3, device="cuda")
      torch_cluster.knn(points, points, 1).tolist()
