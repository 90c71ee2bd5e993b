# Its wheels have no CUDA. On Linux and Windows they reach a GPU through OpenCL, with `device="gpu"`.
# Sources: README.rst and the wheel of 4.7.0.
format: 1
title: LightGBM
distributions: [lightgbm]
gpu: optional

values:
  library: {file: ["lib/lib_lightgbm{so}", "bin/lib_lightgbm{so}", "lib_lightgbm{so}", "{prefix}/lib/lib_lightgbm{so}"]}
  lacks_cuda: {when: {contains: {"{library}": CUDA Tree Learner was not enabled}}, text: "yes"}
  lacks_opencl: {when: {contains: {"{library}": GPU Tree Learner was not enabled}}, text: "yes"}

builds:
  # It has CUDA only on Linux.
  - {when: [{os: windows}, {gpu.vendor: [amd, intel]}], unless: {lacks_opencl: "yes"}, vendor: other}
  - when: {lacks_cuda: "yes", mentioned: ['"gpu"', "'gpu'"]}
    unless: [{lacks_opencl: "yes"}, {mentioned: ['"cuda"', "'cuda'"]}]
    vendor: other
  - {when: {lacks_cuda: "yes"}, vendor: cpu}

gpu_build:
  - when: {os: linux, gpu.vendor: nvidia}
    summary: build it with CUDA, or pass device="gpu" to use OpenCL
    install: "lightgbm=={version}"
    from_source: true
    conda: "lightgbm=*=cuda*"

source:
  - when: {os: linux, gpu.vendor: nvidia}
    settings:
      cmake.define.USE_CUDA: "ON"
      cmake.define.CMAKE_CUDA_ARCHITECTURES: "{gpu.capability.major}{gpu.capability.minor}"

tests:
  - name: training
    run: |
      import lightgbm, numpy
      rows = numpy.arange(200.0).reshape(100, 2)
      lightgbm.train({"device_type": "cuda", "verbose": -1}, lightgbm.Dataset(rows, rows[:, 0]), 1)
