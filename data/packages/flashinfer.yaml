# It compiles each kernel with nvcc and ninja at first use, unless flashinfer-jit-cache has it.
# Sources: jit/cpp_ext.py, jit/env.py and jit/core.py in 0.7.6.
format: 1
title: FlashInfer
distributions: [flashinfer-python, flashinfer]
parts: [flashinfer-cubin, flashinfer-jit-cache]
caches: FLASHINFER_WORKSPACE_BASE
test_variables: TVM_FFI_DISABLE_TORCH_C_DLPACK=1

values:
  root: ["{env.CUDA_HOME}", "{env.CUDA_PATH}", {program: nvcc, up: 2}, {file: /usr/local/cuda}]

builds:
  - {when: {package.torch.vendor: nvidia}, vendor: nvidia, least_gpu: "7.5"}
  - vendor: unknown

compile:
  - product: its first kernel
    host: ["{env.CXX}", c++]
    host_variable: CXX
    standard: 17
    ninja: true
    root: "{root}"
    root_variable: [{when: {env.CUDA_PATH: "*"}, unless: {env.CUDA_HOME: "*"}, text: CUDA_PATH}, CUDA_HOME]
    gpu_compiler: ["{env.FLASHINFER_NVCC}", "{root}/bin/nvcc"]
    gpu_host: "{env.CC}"
    headers: cuda_runtime.h
    link_name: libcudart.so
  # Before 0.2 its wheels held every kernel.
  - {when: {version: ">=0.2"}, unless: [{installed: flashinfer-jit-cache}, {gpu_code: "yes"}], needed: always}

tests:
  - name: norm
    run: |
      import torch, flashinfer
      x = torch.ones(2, 64, device="cuda", dtype=torch.float16)
      flashinfer.norm.rmsnorm(x, x[0]).sum().item()
