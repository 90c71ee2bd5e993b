# The package index has GPU builds only up to 2.6. Those open cuBLAS and cuDNN by the names that have no version.
# Sources: version/__init__.py in 2.6.2 and 3.3.1, and phi/backends/dynload/dynamic_loader.cc.
format: 1
title: PaddlePaddle
distributions: [paddlepaddle, paddlepaddle-gpu, paddlepaddle-xpu, paddlepaddle-dcu, paddlepaddle-rocm]
error: "The third-party dynamic library ({name}) that Paddle depends on is not configured correctly"

values:
  cuda: {in: version/__init__.py, assigned: cuda_version, fields: 2}
  variant:
    - {when: {driver.toolkit: "<12"}, text: cu118}
    - {when: {gpu.capability: ">=10", version: ">=3.2"}, text: cu129}
    - cu126

builds:
  - {when: {distribution: [paddlepaddle-dcu, paddlepaddle-rocm, paddlepaddle-xpu]}, vendor: other}
  - when: {cuda: "*"}
    vendor: nvidia
    toolkit: "{cuda}"
    kernels: ["{lib}phi_gpu{so}", "{lib}phi{so}", "libpaddle{ext}"]
  - {when: {installed: "paddle-custom-*"}, vendor: other}
  - {when: {file: version/__init__.py}, vendor: cpu}

loads:
  - when: {os: linux, version: "<3"}
    from: [libphi.so, libpaddle.so]
    open: [[{file: "{env.FLAGS_cuda_dir}/libcublas.so"}, libcublas.so]]
  - when: {os: linux, version: "<3"}
    from: [libphi.so, libpaddle.so]
    open:
      - - {file: "{env.FLAGS_cudnn_dir}/libcudnn.so"}
        - {unless: {finds: libcudnn.so}, file: /usr/local/cuda/lib64/libcudnn.so}
        - libcudnn.so
    error: Cannot load cudnn shared library

gpu_build:
  - {when: {gpu.vendor: nvidia, version: "<3"}, remove: paddlepaddle, install: "paddlepaddle-gpu=={version}"}
  - when: {gpu.vendor: nvidia}
    remove: paddlepaddle
    install: "paddlepaddle-gpu=={version}"
    index: "https://www.paddlepaddle.org.cn/packages/stable/{variant}/"

wheels:
  - {when: {distribution: paddlepaddle-gpu}, index: "https://www.paddlepaddle.org.cn/packages/stable/{variant}/"}

tests:
  - name: convolution
    run: |
      import paddle
      paddle.set_device("gpu")
      square = paddle.ones([1, 1, 16, 16])
      float(paddle.nn.functional.conv2d(square.matmul(square), square[:, :, :3, :3]).sum())
