# Its operators are in mmcv._ext, which only mmcv.ops imports. mmcv-lite, and mmcv before 2.0, have none.
# Sources: setup.py and ops/ in 2.2.0; the project's installation notes.
format: 1
title: MMCV
distributions: [mmcv, mmcv-full, mmcv-lite]

builds:
  - {unless: {package.torch.vendor: [nvidia, amd], file: "_ext*{ext}"}, vendor: unknown}
  - {when: {gpu_code: "no"}, vendor: cpu}

loads:
  - {at: first-use, when: {file: "_ext*{ext}"}, import: torch, install: torch}
  - {at: first-use, open: "_ext*{ext}", for: mmcv.ops, error: "ImportError: {error}"}

gpu_build:
  - when: {package.torch.vendor: nvidia, package.torch.version: "<=2.4"}
    remove: "{distribution}"
    install: "{distribution}=={version}"
    find_links: "https://download.openmmlab.com/mmcv/dist/cu{package.torch.toolkit.major}{package.torch.toolkit.minor}\
      /torch{package.torch.version.series}.0/index.html"
  - {install: "{distribution}=={version}", from_source: true}

wheels:
  - when: {package.torch.vendor: nvidia, package.torch.version: "<=2.4"}
    find_links: "https://download.openmmlab.com/mmcv/dist/cu{package.torch.toolkit.major}{package.torch.toolkit.minor}\
      /torch{package.torch.version.series}.0/index.html"

# Its setup.py imports pkg_resources.
source:
  - isolation: false
    requires: [torch, ninja, psutil, "setuptools<81"]
    gigabytes_per_job: 4
    variables: {FORCE_CUDA: "1", MAX_JOBS: "{jobs}", TORCH_CUDA_ARCH_LIST: "{gpu.capability}"}

compile:
  - like: torch

tests:
  - name: nms
    when: {file: "_ext*{ext}"}
    run: |
      import torch, mmcv.ops
      mmcv.ops.nms(torch.tensor([[0.0, 0, 1, 1]], device="cuda"), torch.ones(1, device="cuda"), 0.5)[1].tolist()
