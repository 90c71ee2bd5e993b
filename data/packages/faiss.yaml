# Its variants share one directory, and the Python files of the last one installed decide.
# Sources: the wheels of faiss-cpu and faiss-gpu-cu12 1.13.2, and of faiss-gpu 1.15.1.
format: 1
title: Faiss
distributions: [faiss-cpu, faiss-gpu, "faiss-gpu-*", faiss]
gpu: optional

builds:
  - {when: {file: swigfaiss.py}, unless: {contains: {swigfaiss.py: StandardGpuResources}}, vendor: cpu}

# Older versions of faiss-gpu on the package index are not its authors'.
gpu_build:
  - when: {os: linux, gpu.vendor: nvidia}
    remove: faiss-cpu
    install: faiss-gpu>=1.15
    conda: faiss-gpu

tests:
  - name: search
    run: |
      import faiss, numpy
      points, index = numpy.eye(4, dtype="float32"), faiss.GpuIndexFlatL2(faiss.StandardGpuResources(), 4)
      index.add(points)
      index.search(points, 1)
