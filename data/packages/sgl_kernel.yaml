# SGLang's kernels. It has one library for Hopper and one for every other GPU, and picks by the GPU at import.
# Sources: load_utils.py in 0.4.10, __init__.py in 0.3.16.
format: 1
title: SGLang kernels
distributions: [sglang-kernel, sgl-kernel]

values:
  library:
    - {when: {gpu.capability: "==9.0"}, file: "sm90/common_ops.*"}
    - {file: ["sm100/common_ops.*", "common_ops.*"]}

builds:
  - when: {links: {"{library}": "libcudart*"}}
    vendor: nvidia
    toolkit: {linked: "{library}"}
    kernels: "common_ops.*"

loads:
  - at: call _load_architecture_specific_ops
    open: "{library}"
    error: "ImportError: [sgl_kernel] CRITICAL: Could not load any common_ops library! {error}"

tests:
  - name: norm
    run: |
      import torch, sgl_kernel
      x = torch.ones(2, 64, device="cuda", dtype=torch.float16)
      sgl_kernel.rmsnorm(x, x[0]).sum().item()
