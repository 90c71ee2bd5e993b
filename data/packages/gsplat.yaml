# The wheel on the package index has only sources, which it compiles at first use. With no nvcc it turns itself off.
# Sources: cuda/_backend.py in 1.5.3; the project's installation notes.
format: 1
title: gsplat
distributions: [gsplat]
caches: TORCH_EXTENSIONS_DIR

builds:
  - {when: {package.torch.vendor: nvidia}, unless: {file: "csrc*{ext}"}, vendor: nvidia}

compile:
  - like: torch
  - {unless: {file: "csrc*{ext}"}, product: its kernels, needed: always, targets_variable: []}

wheels:
  - when: {package.torch.vendor: nvidia, package.torch.version: "<=2.4"}
    index: "https://docs.gsplat.studio/whl/pt{package.torch.version.major}{package.torch.version.minor}\
      cu{package.torch.toolkit.major}{package.torch.toolkit.minor}"

tests:
  - name: covariance
    when: {file: "csrc*{ext}"}
    run: |
      import torch, gsplat
      gsplat.quat_scale_to_covar_preci(torch.ones(1, 4, device="cuda"), torch.ones(1, 3, device="cuda"))[0].sum().item()
  - name: kernels
    needs: compile
    run: |
      from gsplat.cuda._backend import _C
      assert _C is not None, "gsplat found no CUDA toolkit"
