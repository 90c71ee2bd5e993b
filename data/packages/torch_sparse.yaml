# An extension of PyTorch Geometric. Built where there is no CUDA toolkit, it silently has only CPU code.
# Sources: __init__.py, setup.py and README.md in 0.6.18.
format: 1
title: torch-sparse
distributions: [torch-sparse]

builds:
  # Beside a CPU build of PyTorch, the problem is PyTorch's.
  - {unless: {package.torch.vendor: [nvidia, amd]}, vendor: unknown}
  - {unless: {file: "_version_cuda*"}, vendor: cpu}

gpu_build:
  - when: {package.torch.vendor: nvidia}
    remove: torch-sparse
    install: torch-sparse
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
  - name: index
    run: |
      import torch, torch_sparse
      torch.ops.torch_sparse.ind2ptr(torch.tensor([0, 1], device="cuda"), 2).tolist()
