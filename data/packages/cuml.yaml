# Part of RAPIDS, with one distribution for each major version of CUDA.
# Source: the wheels of 26.10.
format: 1
title: cuML
distributions: [cuml-cu12, "cuml-cu*", cuml]
parts: ["libcuml-cu*"]

tests:
  - name: clustering
    run: |
      import cuml, numpy
      cuml.KMeans(n_clusters=2).fit(numpy.eye(4, dtype="float32"))
