# Part of RAPIDS, with one distribution for each major version of CUDA.
# Source: the wheels of 26.10.
format: 1
title: cuCIM
distributions: [cucim-cu12, "cucim-cu*", cucim]

tests:
  - name: filter
    run: |
      import cupy, cucim.skimage.filters
      cucim.skimage.filters.gaussian(cupy.ones((8, 8))).get()
