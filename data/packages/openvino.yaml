# Every wheel has a plug-in for Intel's GPUs, which links the system's OpenCL loader. Without it the GPU is not listed.
# Source: the wheel of 2026.5.
format: 1
title: OpenVINO
distributions: [openvino]
gpu: optional
outcome: lists no GPU

builds:
  - vendor: other

loads:
  - at: first-use
    when: {gpu.vendor: intel, os: linux}
    open: libs/libopenvino_intel_gpu_plugin.so
    for: the GPU device
    failure: warning

tests:
  - name: inference
    needs: nothing
    run: |
      import numpy, openvino, openvino.opset13 as operations
      core, x = openvino.Core(), operations.parameter([1], numpy.float32)
      device = "GPU" if any(name.startswith("GPU") for name in core.available_devices) else "CPU"
      core.compile_model(openvino.Model([operations.relu(x)], [x]), device)(numpy.ones(1, numpy.float32))
