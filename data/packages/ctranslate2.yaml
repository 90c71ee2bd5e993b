# The engine of faster-whisper. It opens cuBLAS by name, and nothing looks in NVIDIA's wheels.
# Sources: src/cuda/cublas_stub.cc and python/ctranslate2/__init__.py.
format: 1
title: CTranslate2
order: 10
distributions: [ctranslate2]
error: "RuntimeError: Library {name} is not found or cannot be loaded"

values:
  blas:
    - {in: "../ctranslate2.libs/libctranslate2*.so*", string: libcublas.so., after: libcublas.so.}
    - {in: ctranslate2.dll, string: cublas64_, after: cublas64_, fields: 1}

builds:
  - {when: {blas: "*"}, vendor: nvidia, toolkit: "{blas}", kernels: ["libctranslate2*.so*", ctranslate2.dll]}

loads:
  # Its import passes on every failure of the extension but one, by a test that the scan cannot settle.
  - {at: imported, when: {vendor: nvidia}, open: "_ext*{ext}", error: "ImportError: {error}"}
  - set_dll_directory: "{env.CUDA_PATH}/bin"
  - {from: "libctranslate2*.so*", open: "libcublas.so.{blas}"}
  - {from: ctranslate2.dll, open: "cublas64_{blas}.dll"}

tests:
  - name: conversion
    run: |
      import ctranslate2, numpy
      cells = numpy.ones(4, "float32")
      view = ctranslate2.StorageView.from_array(cells).to_device(ctranslate2.Device.cuda)
      view.to(ctranslate2.DataType.float16).to_device(ctranslate2.Device.cpu)
