# CuPy, numba-cuda and cuda-bindings ask it for their libraries. Its search is beyond the scan.
format: 1
title: cuda-pathfinder
distributions: [cuda-pathfinder]
gpu: none
loads:
  - {at: call load_nvidia_dynamic_lib, pathfinder: "{argument}", failure: note}
  - at: call *
