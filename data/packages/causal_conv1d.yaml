# The package index has only its source. Its setup.py looks for a wheel among the project's releases, and else
# compiles.
# Sources: setup.py in 1.7.0, causal_conv1d_interface.py in 1.6.0.
format: 1
title: causal-conv1d
distributions: [causal-conv1d]

wheels:
  - when: {os: linux, package.torch.vendor: nvidia}
    url: "https://github.com/Dao-AILab/causal-conv1d/releases/download/v{version}/causal_conv1d-{version}\
      +cu{package.torch.toolkit.major}torch{package.torch.version.series}cxx11abi{package.torch.cxx11abi}\
      -{python.tag}-{python.tag}-linux_{cpu}.whl"

# It chooses the architectures itself.
source:
  - isolation: false
    requires: [torch, ninja, packaging, wheel]
    gigabytes_per_job: 4
    variables: {MAX_JOBS: "{jobs}", CAUSAL_CONV1D_FORCE_BUILD: "TRUE"}

compile:
  - like: torch

tests:
  - name: convolution
    run: |
      import torch, causal_conv1d
      causal_conv1d.causal_conv1d_fn(torch.ones(1, 8, 16, device="cuda"), torch.ones(8, 4, device="cuda")).sum().item()
