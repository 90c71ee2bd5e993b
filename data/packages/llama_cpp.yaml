# The package index has only its source, which builds for the CPU unless CMAKE_ARGS says otherwise.
# Sources: README.md, llama_cpp.py and _ctypes_extensions.py in 0.3.16 and 0.3.38.
format: 1
title: llama-cpp-python
distributions: [llama-cpp-python]
conda: {name: llama.cpp}

values:
  libraries: ["{env.LLAMA_CPP_LIB_PATH}", {file: "lib/*llama{so}", up: 1}, {file: "{prefix}/lib/libllama{so}", up: 1}]
  cuda: {file: "{libraries}/*ggml-cuda{so}"}
  hip: {file: "{libraries}/*ggml-hip{so}"}
  # Its wheels bring no CUDA libraries, so the toolkit's version decides where there is one.
  installed_cuda: {in: /usr/local/cuda/version.json, after: '"cuda"', fields: 2}
  wanted_cuda: ["{installed_cuda}", "{driver.toolkit}"]
  variant:
    - {when: {wanted_cuda: ">=13"}, text: cu130}
    - {when: {wanted_cuda: ">=12.4"}, text: cu124}
    - {when: {wanted_cuda: ">=12"}, text: cu121}
    - cu118

builds:
  - {when: {cuda: "*"}, vendor: nvidia, toolkit: {linked: "{cuda}"}, kernels: "*ggml-cuda.*"}
  - {when: {hip: "*"}, vendor: amd, kernels: "*ggml-hip.*"}
  - when:
      file:
        - "{libraries}/*ggml-vulkan{so}"
        - "{libraries}/*ggml-sycl{so}"
        - "{libraries}/*ggml-metal{so}"
        - "{libraries}/*ggml-opencl{so}"
        - "{libraries}/*ggml-musa{so}"
        - "{libraries}/*ggml-cann{so}"
    vendor: other
  # Before 0.3.2 the backends were in one library, and the native files decide.
  - {when: {file: "{libraries}/*ggml-base{so}"}, vendor: cpu}

loads:
  - at: call load_shared_library
    when: {os: windows}
    dll_directories: ["{libraries}", "{env.CUDA_PATH}/bin", "{env.HIP_PATH}/bin"]
  - at: call load_shared_library
    when: {libraries: "*", argument: llama}
    open: {file: "{libraries}/*llama{so}"}
    error: "RuntimeError: Failed to load shared library '{name}': {error}"
  # A build whose backends are plug-ins goes on without one that does not load.
  - {open: ["{cuda}", "{hip}"], error: "nothing, and uses the CPU; behind it: {error}"}

gpu_build:
  - when: {gpu.vendor: nvidia, python: ">=3.10,<=3.12", cpu: x86_64}
    remove: llama-cpp-python
    install: llama-cpp-python
    index: "https://abetlen.github.io/llama-cpp-python/whl/{variant}"
    conda: "llama.cpp=*=cuda*"
  - {install: "llama-cpp-python=={version}", from_source: true, conda: "llama.cpp=*=cuda*"}

wheels:
  - {when: {gpu.vendor: nvidia}, unless: {os: macos}, index: "https://abetlen.github.io/llama-cpp-python/whl/{variant}"}
  - {when: {os: macos, cpu: aarch64}, index: "https://abetlen.github.io/llama-cpp-python/whl/metal"}

source:
  - {when: [{gpu.vendor: apple}, {os: macos}], variables: {CMAKE_ARGS: -DGGML_METAL=on}}
  - {when: {gpu.vendor: amd}, variables: {CMAKE_ARGS: -DGGML_HIP=on}}
  - {when: {gpu.vendor: intel}, variables: {CMAKE_ARGS: -DGGML_VULKAN=on}}
  - gigabytes_per_job: 2
    variables:
      CMAKE_ARGS: "-DGGML_CUDA=on -DCMAKE_CUDA_ARCHITECTURES={gpu.capability.major}{gpu.capability.minor}"
      CMAKE_BUILD_PARALLEL_LEVEL: "{jobs}"

compile:
  - {product: llama.cpp, host: ["{env.CXX}", c++], host_variable: CXX, standard: 17}
  - when: {gpu.vendor: nvidia}
    unless: {os: macos}
    gpu_compiler: ["{env.CUDACXX}", {program: nvcc}, {file: /usr/local/cuda/bin/nvcc}, nvcc]
    gpu_host: "{env.CUDAHOSTCXX}"
    headers: cuda_runtime.h
    usual_headers: cublas_v2.h

tests:
  - name: offload
    run: |
      import llama_cpp
      llama_cpp.llama_backend_init()
      assert llama_cpp.llama_supports_gpu_offload(), "llama.cpp found no GPU to offload to"
