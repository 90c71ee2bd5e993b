# A shim over tensorrt_bindings. The libraries are in a third distribution, which NVIDIA serves from its own index.
# Sources: the sources of tensorrt and tensorrt-cu12 11.4, and the wheel of the bindings.
format: 1
title: TensorRT
distributions: [tensorrt, "tensorrt-cu??"]
parts: ["tensorrt*-libs", "tensorrt*-bindings"]

values:
  major:
    - {when: {installed: tensorrt-cu13-bindings}, text: "13"}
    - {when: {installed: tensorrt-cu12-bindings}, text: "12"}
    - {when: {installed: tensorrt-cu11-bindings}, text: "11"}

builds:
  - {vendor: nvidia, toolkit: "{major}"}

wheels:
  - index: https://pypi.nvidia.com

tests:
  - name: builder
    run: |
      import tensorrt
      assert tensorrt.Builder(tensorrt.Logger()).create_builder_config()
