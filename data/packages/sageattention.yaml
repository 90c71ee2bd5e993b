# Version 1 is written in Triton. Version 2 adds an extension for each kind of GPU, and its authors publish no wheel.
# Sources: the wheel of 1.0.6; setup.py, README.md and core.py of 2.2.0.
format: 1
title: SageAttention
caches: TRITON_CACHE_DIR
distributions: [sageattention]

builds:
  - {when: {package.torch.vendor: [nvidia, amd]}, unless: {file: "_fused*{ext}"}, vendor: "{package.torch.vendor}"}

# It imports Triton and does not require it.
loads:
  - {at: imported, when: {os: windows}, import: triton, install: triton-windows}
  - {at: imported, unless: {os: windows}, import: triton, install: triton}

source:
  - when: {version: ">=2"}
    url: "git+https://github.com/thu-ml/SageAttention.git@v{version}"
    isolation: false
    requires: [torch, ninja, packaging]
    gigabytes_per_job: 8
    variables: {MAX_JOBS: "{jobs}", EXT_PARALLEL: "1", TORCH_CUDA_ARCH_LIST: "{gpu.capability}"}

tests:
  - name: attention
    run: |
      import torch, sageattention
      x = torch.ones(1, 1, 128, 64, device="cuda", dtype=torch.float16)
      sageattention.sageattn(x, x, x).sum().item()
