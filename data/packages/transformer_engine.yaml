# Its library is in a distribution for one CUDA version, and its binding to PyTorch in another, which is built from
# source. It preloads NVIDIA's wheels only where it finds no toolkit, whatever that toolkit's version.
# Sources: common/__init__.py in 2.21, and setup.py of transformer-engine-torch.
format: 1
title: Transformer Engine
distributions: [transformer-engine]
parts: ["transformer-engine-cu*", transformer-engine-torch, transformer-engine-jax]
import_warnings: ["*could not find the shared object file for the Transformer Engine*"]

values:
  core: {file: [libtransformer_engine.so, wheel_lib/libtransformer_engine.so, ../libtransformer_engine.so]}
  toolkits: {all: ["{env.CUDA_HOME}", "{env.CUDA_PATH}", /usr/local/cuda]}
  own_cudnn:
    - {file: ["{env.CUDNN_HOME}/lib*/libcudnn.so*", "{env.CUDNN_PATH}/lib*/libcudnn.so*"]}
    - {file: "{toolkits}/lib*/libcudnn.so*"}
    - {when: {finds: libcudnn.so}, text: libcudnn.so}
    - {file: "../nvidia/cudnn/lib/lib*.so.*", pick: all}
  nvrtc:
    - {file: "{toolkits}/lib*/libnvrtc.so*"}
    - {when: {finds: libnvrtc.so}, text: libnvrtc.so}
    - {file: "{site}/nvidia/c*/lib/libnvrtc.so.*"}

builds:
  - when: {links: {"{core}": "libcudart*"}}
    vendor: nvidia
    toolkit: {linked: "{core}"}
    kernels: libtransformer_engine.so

loads:
  - at: call _load_cuda_library
  - at: call _load_cuda_library_from_python
  - {at: call _load_core_library, open: ["{own_cudnn}", "{nvrtc}"], global: true, failure: ignored}
  - at: call _load_core_library
    when: {nvrtc: "*/nvidia/*"}
    open: [{file: "../nvidia/c*/lib/{cuda.cublas}"}, {file: "../nvidia/c*/lib/{cuda.cudart}"}]
    global: true
    failure: ignored
  - {at: call _load_core_library, open: "{core}", global: true}

tests:
  - name: linear
    when: {installed: transformer-engine-torch}
    run: |
      import torch, transformer_engine.pytorch
      transformer_engine.pytorch.Linear(16, 16)(torch.ones(16, 16, device="cuda")).sum().item()
