# The top-level import is only a client. The server stands on PyTorch, sgl_kernel and FlashInfer.
# Sources: the metadata of 0.5.4 and 1.0.1, and srt/layers/layernorm.py.
format: 1
title: SGLang
distributions: [sglang]

builds:
  - {when: {installed: [sgl-kernel, sglang-kernel], package.torch.vendor: nvidia}, vendor: nvidia}
  - vendor: unknown

loads:
  - {when: {installed: [sgl-kernel, sglang-kernel]}, import: sgl_kernel}

tests:
  - name: norm
    run: |
      import torch, sgl_kernel
      x = torch.ones(2, 64, device="cuda", dtype=torch.float16)
      sgl_kernel.rmsnorm(x, x[0]).sum().item()
