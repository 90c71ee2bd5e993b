# Its variants share one directory, and each needs the matching variant of ONNX Runtime.
# Sources: __init__.py and _dll_directory.py in onnxruntime-genai-cuda 0.18.
format: 1
title: ONNX Runtime GenAI
distributions: [onnxruntime-genai, "onnxruntime-genai-*"]
gpu: optional

builds:
  - when: {file: "{lib}onnxruntime-genai-cuda{so}"}
    vendor: nvidia
    toolkit: {linked: "{lib}onnxruntime-genai-cuda{so}"}
    kernels: "{lib}onnxruntime-genai-cuda{so}"
  - {when: {distribution: onnxruntime-genai}, vendor: cpu}
  - vendor: other

loads:
  - {open: "{lib}onnxruntime-genai-cuda{so}", error: "RuntimeError: Cuda interface not available: {error}"}

gpu_build:
  - when: {gpu.vendor: nvidia}
    remove: [onnxruntime-genai, onnxruntime]
    install: "onnxruntime-genai-cuda=={version}"

tests:
  - name: CUDA
    run: |
      import onnxruntime_genai
      assert onnxruntime_genai.is_cuda_available(), "this build has no CUDA"
