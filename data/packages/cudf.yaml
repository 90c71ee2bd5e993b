# Part of RAPIDS, with one distribution for each major version of CUDA.
# Source: the wheels of 26.10.
format: 1
title: cuDF
distributions: [cudf-cu12, "cudf-cu*", cudf]
parts: ["libcudf-cu*", "pylibcudf-cu*", "libkvikio-cu*"]

tests:
  - name: sum
    run: |
      import cudf
      cudf.Series([1, 2, 3]).sum()
