# Its kernels are written in Triton, which the top-level import does not reach.
# Source: the wheel.
format: 1
title: Liger Kernel
caches: TRITON_CACHE_DIR
distributions: [liger-kernel, liger-kernel-nightly]

loads:
  - {at: imported, import: triton, install: triton, when: {os: linux}}
  - {at: imported, import: torch, install: torch}

builds:
  - {when: {package.torch.vendor: [nvidia, amd]}, vendor: "{package.torch.vendor}"}
  - vendor: unknown

tests:
  - name: norm
    run: |
      import torch
      from liger_kernel.ops.rms_norm import LigerRMSNormFunction
      LigerRMSNormFunction.apply(torch.ones(2, 64, device="cuda"), torch.ones(64, device="cuda"), 1e-6).sum().item()
