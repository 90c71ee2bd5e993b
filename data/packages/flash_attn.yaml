# The package index has only its source. Its setup.py looks for a wheel among the project's releases, and else
# compiles.
# Sources: setup.py and flash_attn_interface.py in 2.8.3.
format: 1
title: FlashAttention
distributions: [flash-attn]

values:
  archs:
    - {when: {gpu.capability: "==8"}, text: "80"}
    - {when: {gpu.capability: "==9"}, text: "90"}
    - {when: {gpu.capability: "==10"}, text: "100"}
    - {when: {gpu.capability: "==12"}, text: "120"}

wheels:
  - when: {os: linux, package.torch.vendor: nvidia}
    url: "https://github.com/Dao-AILab/flash-attention/releases/download/v{version}/flash_attn-{version}\
      +cu{package.torch.toolkit.major}torch{package.torch.version.series}cxx11abi{package.torch.cxx11abi}\
      -{python.tag}-{python.tag}-linux_{cpu}.whl"

source:
  - isolation: false
    requires: [torch, ninja, packaging, psutil]
    gigabytes_per_job: 9
    variables: {MAX_JOBS: "{jobs}", FLASH_ATTN_CUDA_ARCHS: "{archs}", FLASH_ATTENTION_FORCE_BUILD: "TRUE"}

compile:
  - like: torch

tests:
  - name: attention
    run: |
      import torch, flash_attn
      x = torch.ones(1, 16, 1, 64, device="cuda", dtype=torch.float16)
      flash_attn.flash_attn_func(x, x, x).sum().item()
