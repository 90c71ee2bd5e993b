# Sources: torch/__init__.py, torch/version.py and torch/utils/cpp_extension.py, from 1.13 to 2.16.
format: 1
title: PyTorch
order: 1
distributions: [torch]
releases: torch
conda: {name: pytorch}
traits: [exact-toolkit]
exports: {directory: lib, libraries: [libtorch, libc10]}
error: "RuntimeError: Error in dlopen: {error}"
version: {in: version.py, assigned: __version__}

values:
  cuda: {in: version.py, assigned: cuda}
  hip: {in: version.py, assigned: hip}
  xpu: {in: version.py, assigned: xpu}
  cxx11abi:
    - {when: {contains: {share/cmake/Torch/TorchConfig.cmake: _GLIBCXX_USE_CXX11_ABI=0}}, text: "FALSE"}
    - {when: {contains: {share/cmake/Torch/TorchConfig.cmake: _GLIBCXX_USE_CXX11_ABI=1}}, text: "TRUE"}
    - {when: {version: "<2.7"}, text: "FALSE"}
    - "TRUE"
  programs: ["{env.ProgramFiles}", /Program Files]
  own_dlls:
    all:
      - "{directory}/lib"
      - "{prefix}/Library/bin"
      - "{base_prefix}/Library/bin"
      - {when: {contains: {__init__.py: py_root_bin_path}}, text: "{prefix}/bin"}
      - {when: {contains: {__init__.py: userbase}}, text: "{user_site}/../../Library/bin"}
      - ["{env.NVTOOLSEXT_PATH}/bin/x64", "{programs}/NVIDIA Corporation/NvToolsExt/bin/x64"]
  cuda_root: ["{env.CUDA_HOME}", "{env.CUDA_PATH}", {program: nvcc, up: 2}, {file: /usr/local/cuda}]
  hipcc_root: {program: hipcc, real: true, up: 2}
  rocm_root:
    - "{env.ROCM_HOME}"
    - "{env.ROCM_PATH}"
    - {file: ["{sys.path}/_rocm_sdk_devel", "{sys.path}/_rocm_sdk_core"]}
    - {when: {hipcc_root: "*/hip"}, text: "{hipcc_root}", up: 1}
    - "{hipcc_root}"
    - {file: /opt/rocm}

builds:
  - when: {cuda: "*"}
    vendor: nvidia
    toolkit: "{cuda}"
    # It refuses a cuDNN older than the one that it was built with, which its wheel pins.
    cudnn: {requires: "nvidia-cudnn*"}
    kernels: ["{lib}torch_cuda_cu{so}", "{lib}torch_cuda{so}"]
  - {when: {hip: "*"}, vendor: amd, toolkit: {text: "{hip}", fields: 2}, kernels: "*torch_hip.*"}
  - {when: [{xpu: "*"}, {version: "*+xpu*"}], vendor: intel}
  - when: {os: macos, cpu: aarch64, version: ">=1.12"}
    vendor: apple
    least_system: {in: lib/libtorch_cpu.dylib, string: The MPS backend is supported on, fields: 2}
  - {when: {contains: {version.py: "\ncuda"}}, vendor: cpu}
  - vendor: unknown

loads:
  - at: call _load_global_deps
    when: {os: linux, contains: {__init__.py: def _preload_cuda}}
    retry_after_preload: lib/libtorch_global_deps.so
    listed_in: _preload_cuda
  # It returns early under torch::deploy, by a test that the scan cannot settle.
  - {at: call torch._ops.load_library, when: {argument: "/*"}, open: "{argument}"}
  - at: call torch._rocm_init.initialize
    when: {contains: {_rocm_init.py: preload_shortnames}}
    rocm_sdk: {in: _rocm_init.py, assigned: preload_shortnames}

  # Windows. Old versions do this at the top of __init__.py, in no function.
  - at: [call _load_dll_libraries, import torch._C]
    when: {os: windows, vendor: nvidia, installed: cuda-pathfinder, contains: {__init__.py: load_nvidia_dynamic_lib}}
    pathfinder: [cudart, nvJitLink, nvrtc, cublas, cublasLt, cufft, curand, cusolver, cusparse, cupti, cudnn]
    failure: ignored
  - at: [call _load_dll_libraries, import torch._C]
    when: {os: windows}
    dll_directories:
      - "{own_dlls}"
      - unless: {file: "{own_dlls}/cudart64*.dll"}
        text:
          - "{env.CUDA_PATH_V{cuda.major}_{cuda.minor}}/bin"
          - "{programs}/NVIDIA GPU Computing Toolkit/CUDA/v{cuda}/bin"
  # Before 2.16 it opens every DLL that it ships, needed or not.
  - at: [call _load_dll_libraries, import torch._C]
    when: {os: windows}
    unless: {contains: {__init__.py: '"cudnn*.dll"'}}
    open: lib/*.dll
    dll_search: safe-then-path
    error: 'OSError: {error}. Error loading "{name}" or one of its dependencies.'
  - at: call _load_dll_libraries
    when: {os: windows, contains: {__init__.py: '"cudnn*.dll"'}}
    open: [[{loaded: "cudnn64_*.dll", up: 1, as: "{it}/cudnn*.dll"}, lib/cudnn*.dll]]
    dll_search: safe
    failure: ignored
  - at: call _load_dll_libraries
    when: {vendor: intel, contains: {__init__.py: xpu_dll_paths}}
    prepend_path: ["{prefix}/Library/bin", "{base_prefix}/Library/bin"]

  - {from: libtorch_cuda.so, open: [libtorch_cuda_linalg.so, libcaffe2_nvrtc.so], shipped: true}

compile:
  - product: an extension
    host: ["{env.CXX}", c++]
    host_variable: CXX
    standard: [{in: utils/cpp_extension.py, after: "'-std=c++", fields: 1}, "17"]
    python_headers: true
    ninja: true
  - when: {vendor: nvidia}
    root: "{cuda_root}"
    root_variable: [{when: {env.CUDA_PATH: "*"}, unless: {env.CUDA_HOME: "*"}, text: CUDA_PATH}, CUDA_HOME]
    gpu_compiler: [{when: {cuda_root: "*"}, text: "{env.PYTORCH_NVCC}"}, "{cuda_root}/bin/nvcc"]
    gpu_host: "{env.CC}"
    same_major: true
    bounds: {unless: {env.TORCH_DONT_CHECK_COMPILER_ABI: "*"}, text: utils/cpp_extension.py}
    headers: cuda_runtime.h
    usual_headers: [cusparse.h, cublas_v2.h, cusolverDn.h]
    link_name: libcudart.so
    targets_variable: TORCH_CUDA_ARCH_LIST
    known_targets: {in: utils/cpp_extension.py, assigned: supported_arches}
  - when: {vendor: amd}
    root: "{rocm_root}"
    root_variable: ROCM_HOME
    gpu_compiler: "{rocm_root}/bin/hipcc"
    headers: hip/hip_runtime.h
    usual_headers: [hipblas/hipblas.h, hipsparse/hipsparse.h]
    link_name: libamdhip64.so
  - when: {vendor: intel}
    gpu_compiler: [{program: dpclang++, as: dpclang++}, icpx]

caches: [PYTORCH_KERNEL_CACHE_PATH, TORCH_EXTENSIONS_DIR]
tests:
  - name: product
    run: |
      import torch
      square = torch.ones(1, 1, 16, 16, device="xpu" if getattr(torch.version, "xpu", None) else "cuda")
      square.matmul(square).sum().item()
  - name: convolution
    run: |
      import torch
      square = torch.ones(1, 1, 16, 16, device="xpu" if getattr(torch.version, "xpu", None) else "cuda")
      torch.nn.functional.conv2d(square, square[:, :, :3, :3]).sum().item()
  # NVRTC compiles lgamma when it is first called.
  - name: kernel
    run: |
      import torch
      square = torch.ones(1, 1, 16, 16, device="xpu" if getattr(torch.version, "xpu", None) else "cuda")
      square.lgamma().sum().item()
  - name: MPS
    needs: mps
    when: {version: ">=1.12"}
    run: |
      import torch
      square = torch.ones(16, 16, device="mps")
      square.matmul(square).sum().item()
  # As a setup.py does, with its tests of the compilers. PyTorch's own headers would take a minute.
  - name: extension
    needs: compile
    run: |
      import os, torch, torch.utils.cpp_extension as tools, setuptools
      for_gpu = torch.version.cuda or getattr(torch.version, "hip", None)
      sources = [scratch_file("fill.cpp", EXTENSION)] + ([scratch_file("kernel.cu", KERNEL)] if for_gpu else [])
      os.chdir(os.path.dirname(sources[0]))
      kind = tools.CUDAExtension if for_gpu else tools.CppExtension
      setuptools.setup(
          name="fill",
          ext_modules=[kind("fill", [os.path.basename(source) for source in sources])],
          cmdclass={"build_ext": tools.BuildExtension},
          script_args=["-q", "build_ext"],
      )
