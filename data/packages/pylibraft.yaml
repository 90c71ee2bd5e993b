# Part of RAPIDS, with one distribution for each major version of CUDA.
# Source: the wheels of 26.10.
format: 1
title: RAFT
distributions: [pylibraft-cu12, "pylibraft-cu*", pylibraft]
parts: ["libraft-cu*"]

tests:
  - name: array
    run: |
      import numpy
      from pylibraft.common import device_ndarray
      device_ndarray(numpy.eye(4, dtype="float32")).copy_to_host()
