# Its own kernels are for CUDA 13. Beside any other PyTorch, ComfyUI turns them off and uses the same operations written
# in PyTorch, so the driver and the GPU that they need do not matter then.
# Sources: registry.py and backends/ in 0.2.10; comfy/quant_ops.py in ComfyUI.
format: 1
title: Comfy Kitchen
distributions: [comfy-kitchen]
helper: true

builds:
  - {unless: {package.torch.vendor: nvidia, package.torch.toolkit: ">=13"}, vendor: unused}

tests:
  - name: rope
    run: |
      import comfy_kitchen, torch
      x, turns = torch.ones(1, 1, 4, 8, device="cuda"), torch.ones(1, 1, 4, 4, 2, 2, device="cuda")
      comfy_kitchen.apply_rope1(x.half(), turns).sum().item()
