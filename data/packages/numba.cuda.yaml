# Numba's CUDA target, built in or from numba-cuda. It is tied to no toolkit.
# Sources: cuda_paths.py and cudadrv/{libs,driver,nvvm}.py, in Numba 0.68 and numba-cuda 0.0.17 and 0.30.
format: 1
title: Numba
order: 5
distributions: [numba-cuda]
parts: [numba]
gpu: optional
helper: true
systems: [linux]
traits: [compiles-kernels]
error: "NvvmSupportError: {error}"
directory: ..
distribution: numba-cuda

values:
  home: ["{env.CUDA_HOME}", "{env.CUDA_PATH}"]
  conda: {when: {python.conda: "yes"}, text: "{prefix}"}
  separate: {when: {installed: numba-cuda}, text: "yes"}
  pathfinds: {when: {contains: {../numba_cuda/numba/cuda/cuda_paths.py: pathfinder}}, text: "yes"}
  # The built-in target never looks in wheels, and a variable that is set hides /usr/local/cuda from it.
  roots:
    all:
      - "{conda}"
      - {when: {separate: "yes"}, file: "{sites}/nvidia/cu[1d][3a]*", pick: all}
      - "{home}"
      - {unless: {home: "*"}, text: /usr/local/cuda}
      - {when: {home: "*", separate: "yes"}, text: /usr/local/cuda}
      - /usr/lib/nvidia-cuda-toolkit
  nvvm: {file: [nvvm/lib64/libnvvm.so*, lib/libnvvm.so*], search: "{roots}", pick: last}

builds:
  # Most who have Numba use it on the CPU, so the built-in target counts only when it is asked for.
  - {when: [{separate: "yes"}, {asked: numba.cuda}], vendor: nvidia}
  - vendor: unknown

loads:
  - {when: {env.NUMBA_ENABLE_CUDASIM: "*"}, unless: {env.NUMBA_ENABLE_CUDASIM: "0"}, stop: true}
  - {when: {env.NUMBA_DISABLE_CUDA: "*"}, unless: {env.NUMBA_DISABLE_CUDA: "0"}, stop: true}
  - {when: {pathfinds: "yes"}, pathfinder: nvvm, otherwise: ["{nvvm}", libnvvm.so.4]}
  - {when: {pathfinds: "yes"}, pathfinder: nvrtc, otherwise: libnvrtc.so.13}
  # It tries the bare name first, which is the one that a directory of stubs answers.
  - {when: {finds: libcuda.so}, unless: {pathfinds: "yes"}, open: libcuda.so}
  - {unless: {pathfinds: "yes"}, open: [["{nvvm}", libnvvm.so]]}
  # The built-in target asks the runtime which GPUs the toolkit supports.
  - when: {loaded: "libnvvm.so*"}
    unless: {separate: "yes"}
    open: [[{file: [lib64/libcudart.so*, lib/libcudart.so*], search: "{roots}", pick: last}, libcudart.so]]
    error: "NvvmSupportError: No supported GPU compute capabilities found. Behind it: {error}"
  - compiler:
      roots: "{roots}"
      libdevice:
        file: [nvvm/libdevice/libdevice*.bc, lib/libdevice*.bc, libdevice/libdevice*.bc]
        search: "{roots}"
        pick: last
      essential: true
      driver_links: {unless: {separate: "yes"}, text: true}

# The built-in target has no wheels for its compiler. The separate one has.
gpu_build:
  - {when: {driver.toolkit: ">=13", gpu.capability: ">=7.5"}, unless: {separate: "yes"}, install: "numba-cuda[cu13]"}
  - {unless: [{separate: "yes"}, {driver.toolkit: "<12"}], install: "numba-cuda[cu12]"}

caches: NUMBA_CACHE_DIR
tests:
  - name: kernel
    run: |
      import numpy
      from numba import cuda

      @cuda.jit
      def fill(cells):
          cells[0] = 1

      cells = cuda.to_device(numpy.zeros(1, "float32"))
      fill[1, 1](cells)
      cells.copy_to_host()
