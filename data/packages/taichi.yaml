# It compiles kernels itself, for whichever backend it finds, and else uses the CPU.
# Source: the wheel of 1.7.4.
format: 1
title: Taichi
distributions: [taichi]
gpu: optional
outcome: falls back to the CPU

builds:
  - {when: {gpu.vendor: nvidia}, unless: {os: macos}, vendor: nvidia}
  - vendor: other

tests:
  - name: field
    run: |
      import taichi
      taichi.init(arch=taichi.cuda, enable_fallback=False, offline_cache=False)
      taichi.field(taichi.f32, shape=4).to_numpy()
