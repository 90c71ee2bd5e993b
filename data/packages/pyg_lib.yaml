# An extension of PyTorch Geometric, which is not on the package index.
# Sources: __init__.py and README.md in 0.4 and 0.9.
format: 1
title: pyg-lib
distributions: [pyg-lib]
import_warnings: ["*Could not find shared library*"]

builds:
  # Beside a CPU build of PyTorch, the problem is PyTorch's.
  - {unless: {package.torch.vendor: [nvidia, amd]}, vendor: unknown}
  - {when: {gpu_code: "no"}, vendor: cpu}

gpu_build:
  - when: {package.torch.vendor: nvidia}
    remove: pyg-lib
    install: pyg-lib
    find_links: "https://data.pyg.org/whl/torch-{package.torch.version.series}.0\
      +cu{package.torch.toolkit.major}{package.torch.toolkit.minor}.html"

wheels:
  - when: {package.torch.vendor: nvidia}
    find_links: "https://data.pyg.org/whl/torch-{package.torch.version.series}.0\
      +cu{package.torch.toolkit.major}{package.torch.toolkit.minor}.html"
  - when: {package.torch.vendor: cpu}
    find_links: "https://data.pyg.org/whl/torch-{package.torch.version.series}.0+cpu.html"

tests:
  - name: product
    run: |
      import torch, pyg_lib
      rows, weights = torch.ones(2, 8, device="cuda"), torch.ones(1, 8, 8, device="cuda")
      pyg_lib.ops.segment_matmul(rows, torch.tensor([0, 2], device="cuda"), weights).sum().item()
