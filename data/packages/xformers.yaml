# Up to 0.0.35 its kernels are in _C, and it only warns if that does not load. From 0.0.36 on attention comes from
# mslk, of which the package index has only an empty version 0.0.0.
# Sources: _cpp_lib.py, cpp_lib.json and ops/__init__.py in 0.0.32, 0.0.35 and 0.0.36.
format: 1
title: xFormers
distributions: [xformers]
import_warnings:
  - "*xFormers can't load C++/CUDA extensions*"
  - "*Need to compile C++ extensions*"
  - "*unavailable because mslk could not be imported*"
  - "*mslk's native library could not be loaded*"

builds:
  - {unless: {package.torch.vendor: [nvidia, amd]}, vendor: unknown}
  - {when: {version: ">=0.0.36"}, vendor: "{package.torch.vendor}"}
  - {when: {gpu_code: "no"}, vendor: cpu}

loads:
  - when: {version: ">=0.0.36"}
    import: mslk
    install: mslk>0.0.0
    index: "https://download.pytorch.org/whl/cu{package.torch.toolkit.major}{package.torch.toolkit.minor}"
    for: memory_efficient_attention
    error: xformers.ops.memory_efficient_attention and the related symbols are unavailable

gpu_build:
  - when: {package.torch.vendor: nvidia}
    remove: xformers
    install: xformers
    index: "https://download.pytorch.org/whl/cu{package.torch.toolkit.major}{package.torch.toolkit.minor}"

wheels:
  - when: {package.torch.vendor: nvidia}
    index: "https://download.pytorch.org/whl/cu{package.torch.toolkit.major}{package.torch.toolkit.minor}"

source:
  - isolation: false
    requires: [torch, ninja]
    gigabytes_per_job: 4
    variables: {MAX_JOBS: "{jobs}", TORCH_CUDA_ARCH_LIST: "{gpu.capability}"}

compile:
  - like: torch

tests:
  - name: mslk
    needs: nothing
    when: {version: ">=0.0.36", package.torch.vendor: [nvidia, amd]}
    run: |
      import xformers.ops
      assert "memory_efficient_attention" in vars(xformers.ops), "memory_efficient_attention is unavailable"
  - name: attention
    run: |
      import torch
      from xformers.ops import memory_efficient_attention
      x = torch.ones(1, 16, 1, 64, device="cuda", dtype=torch.float16)
      memory_efficient_attention(x, x, x).sum().item()
