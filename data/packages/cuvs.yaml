# Part of RAPIDS, with one distribution for each major version of CUDA.
# Source: the wheels of 26.10.
format: 1
title: cuVS
distributions: [cuvs-cu12, "cuvs-cu*", cuvs]
parts: ["libcuvs-cu*"]

tests:
  - name: index
    run: |
      import numpy
      from cuvs.neighbors import brute_force
      from pylibraft.common import device_ndarray
      brute_force.build(device_ndarray(numpy.eye(4, dtype="float32")))
