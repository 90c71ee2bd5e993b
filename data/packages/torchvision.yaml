# Its models and transforms are plain PyTorch. Only its operators, such as nms, have kernels of their own.
# Sources: extension.py and version.py in 0.23 and 0.29.
format: 1
title: torchvision
distributions: [torchvision]
gpu: optional
import_warnings: ["*Failed to load image Python extension*", "*Failed to load * extension*"]

builds:
  # Beside a CPU build of PyTorch, the problem is PyTorch's.
  - {unless: {package.torch.vendor: [nvidia, amd]}, vendor: unknown}
  - {when: {gpu_code: "no"}, vendor: cpu}

gpu_build:
  - when: {package.torch.vendor: nvidia}
    install: "torchvision=={version.public}+cu{package.torch.toolkit.major}{package.torch.toolkit.minor}"
    index: "https://download.pytorch.org/whl/cu{package.torch.toolkit.major}{package.torch.toolkit.minor}"
    conda: "torchvision=*=cuda*"

tests:
  - name: nms
    run: |
      import torch, torchvision
      torchvision.ops.nms(torch.tensor([[0.0, 0, 1, 1]], device="cuda"), torch.ones(1, device="cuda"), 0.5).tolist()
