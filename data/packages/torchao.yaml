# Most of it is plain PyTorch, and it goes on without extensions that were built for another version.
# Sources: __init__.py in 0.13 and 0.18.
format: 1
title: torchao
distributions: [torchao]
gpu: optional
import_warnings: ["*Skipping import of cpp extensions*", "*Failed to load *torchao*"]

builds:
  - {when: {package.torch.vendor: [nvidia, amd]}, unless: {gpu_code: "yes"}, vendor: "{package.torch.vendor}"}

tests:
  - name: quantization
    run: |
      import torch, torchao.quantization as quantization
      layer = torch.nn.Sequential(torch.nn.Linear(32, 32)).cuda()
      quantization.quantize_(layer, quantization.Int8WeightOnlyConfig())
      layer(torch.ones(1, 32, device="cuda")).sum().item()
