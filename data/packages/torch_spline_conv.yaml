# An extension of PyTorch Geometric. Built where there is no CUDA toolkit, it silently has only CPU code.
# Sources: __init__.py, setup.py and README.md in 1.2.2.
format: 1
title: torch-spline-conv
distributions: [torch-spline-conv]

builds:
  # Beside a CPU build of PyTorch, the problem is PyTorch's.
  - {unless: {package.torch.vendor: [nvidia, amd]}, vendor: unknown}
  - {unless: {file: "_version_cuda*"}, vendor: cpu}

gpu_build:
  - when: {package.torch.vendor: nvidia}
    remove: torch-spline-conv
    install: torch-spline-conv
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
  - name: basis
    run: |
      import torch, torch_spline_conv
      size, is_open = torch.tensor([2], device="cuda"), torch.tensor([1], dtype=torch.uint8, device="cuda")
      torch_spline_conv.spline_basis(torch.zeros(1, 1, device="cuda"), size, is_open, 1)[0].tolist()
