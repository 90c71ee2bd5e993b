# Every part of format 1. Later versions of whyload must still read this file.
format: 1
title: Sample
order: 50
distributions: [sample, "sample-cu*"]
install: sample
parts: [sample-data]
gpu: expected
helper: false
systems: [linux, windows]
traits: [compiles-kernels]
conda: {name: py-sample, one_build: true}
exports: {directory: lib, libraries: [libsample]}
per_toolkit: libsample_cuda
error: "SampleError: no {name}: {error}"
outcome: falls back to the CPU
directory: [absent, .]
distribution: sample
version: {in: about.py, assigned: __version__}
abi:
  {major: 9, error: "built for Sample 8, not {version}", marker: sample interface, new: sample.new, old: sample.old,
   size_marker: sample size, size_error: the size of a sample has changed}
limits:
  - {versions: ">=3", needs: "other<2", error: "ImportError: other {version} is too new"}

values:
  cuda: {in: about.py, assigned: cuda}
  shipped: {file: "lib/libsample_cuda*{so}", pick: all, after: libsample_cuda, dotted: true}
  chosen: [{text: "{env.SAMPLE_CUDA}", fields: 2}, {nearest: "{cuda}", among: "{shipped}"}]
  root: ["{env.CUDA_HOME}", {program: nvcc, real: true, up: 2}, {file: /usr/local/cuda}]
  unused:
    all:
      - {in: about.py, quoted: "lib*"}
      - {in: about.py, after: [cuda, "'"], fields: 1, as: "cu{it}"}
      - {in: "lib/*{so}", string: libcublas.so.}
      - {linked: "lib/*{so}"}
      - {loaded: "libc.so*"}
      - {installed: pip}
      - {requires: "nvidia-*", of: sample}
      - {file: nvcc, search: ["{root}/bin", "{sys.path}"], pick: last}
      - "{package.torch.cxx11abi} {release.toolkit} {driver.toolkit} {installer} {gpu_code} {sites} {user_site} {exe}"

builds:
  - when: {cuda: "*", os: [linux, windows]}
    unless: [{installed: sample-cpu}, {mentioned: cpu_only, asked: sample}, {links: {"lib/*": "libnothing*"}}]
    vendor: nvidia
    toolkit: "{chosen}"
    cudnn: {requires: "nvidia-cudnn*"}
    least_gpu: "7.5"
    architectures: [sm_80, compute_90]
    kernels: "libsample_cuda*"
  - {when: {os: macos}, vendor: apple, least_system: "13.0"}
  - {when: {contains: {about.py: cuda}}, vendor: cpu}

loads:
  - {at: call start, open: "{argument}", failure: ignored}
  - {at: call sample.boot, retry_after_preload: lib/libboot.so, listed_in: wheels}
  - {at: import sample.rocm, rocm_sdk: [amdhip64]}
  - {at: "import sample.*", when: {os: windows}, dll_directories: lib}
  - {at: imported, when: {os: windows}, prepend_path: lib}
  - {at: first-use, import: json, install: json, index: "https://example.org/simple", for: saving}
  - {at: first-use, one_of: [libsample_new.so, libsample_old.so], failure: note}
  - {when: {env.SAMPLE_DEVICE: cpu}, stop: true}
  - {set_dll_directory: "{root}/bin"}
  - {assume_call: start, or_import: torch, when: {finds: libabsent.so}}
  - {open: "lib/libsample_cuda{toolkit.major}{toolkit.minor}{so}", global: true, dll_search: safe}
  - {from: "libsample_cuda*", open: "{cuda.cublas}", error: "no cuBLAS: {error}"}
  - {open: [libextra.so], search: "{site}/extra/*", shipped: true, failure: warning}
  - {when: {loaded: libabsent.so}, pathfinder: nvrtc, otherwise: libnvrtc.so.13}
  - when: {file: absent}
    compiler:
      {xla: flag-first, roots: "{root}", libdevice: a.bc, ptxas: a, newer_ptxas: b, newer_from: "100",
       essential: true, shipped: false, driver_assembles: true, driver_links: false}

compile:
  - {like: torch, product: a kernel, needed: on-request, host: c++, host_variable: CXX, standard: "17"}
  - {python_headers: true, ninja: true, root: "{root}", root_variable: CUDA_HOME, gpu_compiler: "{root}/bin/nvcc"}
  - {gpu_host: "{env.CC}", same_major: true, bounds: about.py, headers: cuda.h, usual_headers: [cublas_v2.h]}
  - {link_name: libcudart.so, targets_variable: ARCHS, known_targets: ["8.0"], driver_variable: DRIVER, headers_by_search: false}

gpu_build:
  - {when: {gpu.vendor: nvidia}, summary: install its CUDA build, remove: sample, install: "sample-cu12=={version.public}", conda: sample-gpu}
  - {install: sample, from_source: true, index: "https://example.org/simple", find_links: "https://example.org/all"}
wheels:
  - {url: "https://example.org/sample-{version}-{python.tag}-{python.abi}-linux_{cpu}.whl"}
  - {index: "https://example.org/cu{package.torch.toolkit.major}", requirement: sample}
  - {find_links: "https://example.org/torch-{package.torch.version.series}.html"}
source:
  - url: git+https://example.org/sample.git
    isolation: false
    requires: [ninja]
    gigabytes_per_job: 2.5
    variables: {MAX_JOBS: "{jobs}", ARCHS: "{gpu.capability}"}
    settings: {cmake.define.TARGET: "{gpu.target}"}

caches: [SAMPLE_CACHE]
test_variables: [SAMPLE_QUIET=1]
import_warnings: ["*kernels are missing*"]
tests:
  - {name: call, needs: nothing, run: import sample}
  - {name: kernel, run: import sample}
  - {name: MPS, needs: mps, run: import sample}
  - {name: build, needs: compile, run: import sample}
