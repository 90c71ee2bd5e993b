# Part of RAPIDS, with one distribution for each major version of CUDA.
# Source: the wheels of 26.10.
format: 1
title: cuGraph
distributions: [cugraph-cu12, "cugraph-cu*", cugraph]
parts: ["libcugraph-cu*", "pylibcugraph-cu*"]

tests:
  - name: degree
    run: |
      import cudf, cugraph
      graph = cugraph.Graph()
      graph.from_cudf_edgelist(cudf.DataFrame({"source": [0, 1], "destination": [1, 2]}))
      graph.degree()
