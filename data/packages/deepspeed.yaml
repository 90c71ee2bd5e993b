# It compiles each operator when a program first asks for it, with PyTorch's tools. ZeRO with a PyTorch optimizer needs
# none.
# Sources: op_builder/builder.py and git_version_info.py in 0.20.
format: 1
title: DeepSpeed
distributions: [deepspeed]
caches: [TORCH_EXTENSIONS_DIR, TRITON_CACHE_DIR]

builds:
  - {when: {package.torch.vendor: [nvidia, amd]}, unless: {gpu_code: "yes"}, vendor: "{package.torch.vendor}"}

compile:
  - like: torch
  - {product: its operators, needed: usually, targets_variable: []}

tests:
  - name: accelerator
    run: |
      import deepspeed.accelerator
      accelerator = deepspeed.accelerator.get_accelerator()
      assert accelerator.device_name() != "cpu", "DeepSpeed chose the CPU"
      accelerator.synchronize()
  - name: operator
    needs: compile
    run: |
      import deepspeed.ops.op_builder
      deepspeed.ops.op_builder.FusedAdamBuilder().load(verbose=False)
