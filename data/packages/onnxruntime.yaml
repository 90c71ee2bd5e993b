# It opens its CUDA provider when a session is made, and finds NVIDIA's wheels only through preload_dlls().
# Source: onnxruntime/__init__.py, from 1.21 to 1.32.
format: 1
title: ONNX Runtime
order: 6
distributions: [onnxruntime, onnxruntime-gpu, onnxruntime-migraphx, onnxruntime-rocm, onnxruntime-directml, onnxruntime-openvino]
releases: onnxruntime
helper: true
error: "Failed to load library libonnxruntime_providers_cuda.so with error: {error}"
outcome: falls back to the CPU
# Its variants share one directory. The last one installed wrote this file, and the extension that decides.
distribution: {in: capi/build_and_package_info.py, assigned: package_name}

values:
  name: [{in: capi/build_and_package_info.py, assigned: package_name}, "{distribution}"]
  provider: "{directory}/capi/{lib}onnxruntime_providers_cuda{so}"
  amd_provider: {file: [capi/libonnxruntime_providers_rocm.so, capi/libonnxruntime_providers_migraphx.so]}
  cudnn9: [{when: {os: windows}, text: cudnn64_9.dll}, libcudnn.so.9]
  blas_lacking: {unless: {finds: "{cuda.cublas}"}, text: "{cuda.cublas}"}
  cudnn_lacking: {unless: {finds: ["{cudnn9}", libcudnn.so.8, cudnn64_8.dll]}, text: "{cudnn9}"}

builds:
  - {when: {name: onnxruntime, installed: onnxruntime-gpu}, vendor: cpu}
  - when: [{file: "{provider}"}, {name: onnxruntime-gpu}]
    vendor: nvidia
    toolkit: [{in: capi/build_and_package_info.py, assigned: cuda_version, fields: 2}, {linked: "{provider}"}]
    kernels: "{lib}onnxruntime_providers_cuda{so}"
  - {when: {amd_provider: "*"}, vendor: amd, kernels: "{amd_provider}"}
  - {when: {name: onnxruntime}, vendor: cpu}
  - {when: {name: "*"}, vendor: other}
  - vendor: unknown

loads:
  - at: call preload_dlls
    open:
      - unless: {vendor: amd}
        all: ["{cuda.cublasLt}", "{cuda.cublas}", "{cuda.nvrtc}", "{cuda.curand}", "{cuda.cufft}", "{cuda.cudart}", "{cudnn9}"]
    # Before 1.28 it does not know the layout of CUDA 13's wheels.
    search:
      - {when: {contains: {__init__.py: use_consolidated_layout}}, all: [../nvidia/cu13/lib, "../nvidia/cu13/bin/*"]}
      - {when: {os: linux}, all: ["../nvidia/[!c]*/lib", "../nvidia/cu[!1]*/lib"]}
      - {when: {os: windows}, all: ["../nvidia/*/bin", ../torch/lib]}
    failure: ignored

  - {open: {file: capi/libonnxruntime_providers_shared.so}, global: true}
  - {when: {vendor: amd}, open: "{amd_provider}", error: "Failed to load library {name} with error: {error}"}
  - when:
      - {vendor: nvidia, contains: {__init__.py: def preload_dlls}, blas_lacking: "*"}
      - {vendor: nvidia, contains: {__init__.py: def preload_dlls}, cudnn_lacking: "*"}
    assume_call: preload_dlls
    or_import: torch
  - {when: {vendor: nvidia, os: linux}, open: "{provider}"}
  - {when: {vendor: nvidia, os: windows}, open: "{provider}", dll_search: altered, error: 'Error loading "{name}": {error}'}
  # Versions that do not link cuDNN open it when the first convolution is set up.
  - when: {toolkit: ">=12", os: linux}
    unless: {links: {"{provider}": "*cudnn*"}}
    from: libonnxruntime_providers_cuda.so
    open: "{cudnn9}"
  - when: {toolkit: ">=12", os: windows}
    unless: {links: {"{provider}": "*cudnn*"}}
    from: onnxruntime_providers_cuda.dll
    open: "{cudnn9}"
    error: 'Error loading "{name}": {error}'

tests:
  # The model is y = x + x, for one float.
  - name: session
    when: {vendor: nvidia}
    run: |
      import binascii, numpy, onnxruntime
      model = binascii.unhexlify(
          "08073a350a0e0a01780a017812017922034164641201675a0f0a0178120a0a08"
          "080112040a020801620f0a0179120a0a08080112040a0208014202100d"
      )
      session = onnxruntime.InferenceSession(model, providers=["CUDAExecutionProvider"])
      if "CUDAExecutionProvider" not in session.get_providers():
          raise RuntimeError("the session fell back to the CPU")
      session.run(None, {"x": numpy.ones(1, "float32")})
