# The package index has only its source. Its setup.py looks for a wheel among the project's releases, and else
# compiles.
# Sources: setup.py in 2.3.2, ops/selective_scan_interface.py in 2.2.5.
format: 1
title: Mamba
distributions: [mamba-ssm]

wheels:
  - when: {os: linux, package.torch.vendor: nvidia}
    url: "https://github.com/state-spaces/mamba/releases/download/v{version}/mamba_ssm-{version}\
      +cu{package.torch.toolkit.major}torch{package.torch.version.series}cxx11abi{package.torch.cxx11abi}\
      -{python.tag}-{python.tag}-linux_{cpu}.whl"

# It chooses the architectures itself.
source:
  - isolation: false
    requires: [torch, ninja, packaging, wheel]
    gigabytes_per_job: 4
    variables: {MAX_JOBS: "{jobs}", MAMBA_FORCE_BUILD: "TRUE"}

compile:
  - like: torch

tests:
  - name: scan
    run: |
      import torch
      from mamba_ssm.ops.selective_scan_interface import selective_scan_fn
      x = torch.ones(1, 4, 8, device="cuda")
      selective_scan_fn(x, x, -torch.ones(4, 4, device="cuda"), x, x).sum().item()
