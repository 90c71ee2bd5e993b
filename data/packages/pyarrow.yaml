# It works without NumPy, so it declares no version of it. Source: python/pyarrow/lib.pyx.
format: 1
title: PyArrow
distributions: [pyarrow]
gpu: none
limits:
  - {versions: ">=26", needs: "numpy>=2", error: "ImportError: pyarrow requires NumPy 2.0 or newer, found {version}"}
