# Part of RAPIDS, with one distribution for each major version of CUDA.
# Source: the wheels of 26.10.
format: 1
title: RMM
distributions: [rmm-cu12, "rmm-cu*", rmm]
parts: ["librmm-cu*"]

tests:
  - name: buffer
    run: |
      import rmm
      rmm.DeviceBuffer.to_device(b"test").tobytes()
