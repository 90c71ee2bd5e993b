# The wheels on the package index are for the CPU. Its authors publish CUDA builds on their own page.
# Sources: the wheel of 1.13.0, and the page's address and versions as its users' requirements give them.
format: 1
title: sherpa-onnx
distributions: [sherpa-onnx]
parts: [sherpa-onnx-core]
gpu: optional

builds:
  - {when: {version: "*+cuda*"}, vendor: nvidia, toolkit: {linked: "lib/{lib}onnxruntime_providers_cuda{so}"}}
  - vendor: cpu

gpu_build:
  - when: {gpu.vendor: nvidia, driver.toolkit: ">=12"}
    install: "sherpa-onnx=={version}+cuda12.cudnn9"
    find_links: https://k2-fsa.github.io/sherpa/onnx/cuda.html

tests:
  - name: buffer
    needs: nothing
    run: |
      import sherpa_onnx
      sherpa_onnx.CircularBuffer(4).push([0.0])
