# Each of its wrappers is imported at first use. From 14 on, cuda-pathfinder loads the library first.
# Sources: cupy/_environment.py and cupy/cuda/compiler.py, from 12 to 14.
format: 1
title: CuPy
order: 4
distributions: [cupy, "cupy-cuda*", "cupy-rocm*"]
releases: cupy
conda: {one_build: true}
traits: [compiles-kernels]
error: "CuPy failed to load {name}: {error}"

values:
  line: {in: .data/_wheel.json, assigned: cuda}
  cuda: [{text: "{line}", fields: 2}, {linked: "../cupy_backends/cuda/libs/cublas.*{ext}"}]
  pathfinds: {when: {vendor: nvidia, contains: {_environment.py: load_nvidia_dynamic_lib}}, text: "yes"}
  cuda_root: ["{env.CUDA_PATH}", {program: nvcc, up: 2}]
  hipcc_root: {program: hipcc, real: true, up: 2}
  rocm_root:
    - "{env.ROCM_HOME}"
    - "{env.ROCM_PATH}"
    - {file: ["{sys.path}/_rocm_sdk_devel", "{sys.path}/_rocm_sdk_core"]}
    - {when: {hipcc_root: "*/hip"}, text: "{hipcc_root}", up: 1}
    - "{hipcc_root}"
    - {file: /opt/rocm}

builds:
  - {when: [{line: "rocm*"}, {distribution: "*rocm*"}], vendor: amd, toolkit: "{cuda}"}
  # The wheel for 11.x serves 11.2 and later.
  - {when: {cuda: "11"}, vendor: nvidia, toolkit: "11.2"}
  - {when: {cuda: "*"}, vendor: nvidia, toolkit: "{cuda}"}

loads:
  # Its optional libraries are looked for in ways that never decide whether it works.
  - at:
      - call cupy._environment._preload_library
      - call cupy._environment._preload_libraries
      - call cupy._environment._setup_win32_dll_directory
  - {at: "import cupy.*", when: {os: windows}, dll_directories: ["{cuda_root}/bin", "{cuda_root}/bin/x64", .data/lib]}

  - {when: {vendor: nvidia}, unless: {pathfinds: "yes"}, open: "{cuda.nvrtc}"}
  - {when: {pathfinds: "yes"}, pathfinder: nvrtc}
  - open: "../cupy_backends/cuda/libs/nvrtc.*{ext}"
  - {when: {pathfinds: "yes"}, pathfinder: cublas}
  - open: "../cupy_backends/cuda/libs/cublas.*{ext}"
  - {when: {pathfinds: "yes"}, pathfinder: curand}
  - open: "../cupy_backends/cuda/libs/curand.*{ext}"
  - {when: {pathfinds: "yes"}, pathfinder: cusparse}
  - open: "../cupy_backends/cuda/libs/cusparse.*{ext}"
  - {when: {pathfinds: "yes"}, pathfinder: cusolver}
  - open: "../cupy_backends/cuda/libs/cusolver.*{ext}"
  - {when: {pathfinds: "yes"}, pathfinder: cufft}
  - open: "cuda/cufft.*{ext}"

compile:
  - unless: {vendor: amd}
    root: "{env.CUDA_PATH}"
    root_variable: CUDA_PATH
    headers: cuda_fp16.h
    headers_by_search: true
  # It asks hipcc where the headers are.
  - when: {vendor: amd}
    root: "{rocm_root}"
    root_variable: ROCM_HOME
    headers: hip/hip_runtime.h
    gpu_compiler: "{rocm_root}/bin/hipcc"

caches: CUPY_CACHE_DIR
tests:
  - name: product
    run: |
      import cupy
      cupy.ones((16, 16)).dot(cupy.ones((16, 16))).get()
  - name: convolution
    run: |
      import cupy
      cupy.fft.fft(cupy.ones((16, 16))).get()
  - name: kernel
    run: |
      import cupy
      cupy.sin(cupy.ones((16, 16))).get()
  - name: source
    needs: compile
    run: |
      import cupy._core.core, cupy.cuda.compiler
      target = target or "sm_75"
      source = "#include <cuda_fp16.h>\n" * target.startswith("sm") + KERNEL
      headers = cupy._core.core.assemble_cupy_compiler_options(())
      cupy.cuda.compiler.compile_using_nvrtc(source, tuple(headers), target.replace("sm_", ""))
