# There is one distribution for each CUDA version, each with a cumm to match. Plain spconv is the CPU build.
# Sources: the metadata and cppconstants.py of 2.3.8.
format: 1
title: spconv
distributions: [spconv, "spconv-cu*"]
parts: [cumm, "cumm-cu*"]

builds:
  - {when: {distribution: spconv, gpu_code: "no"}, vendor: cpu}

gpu_build:
  - {when: {driver.toolkit: "<12"}, remove: [spconv, cumm], install: spconv-cu118}
  - {remove: [spconv, cumm], install: spconv-cu126}

tests:
  - name: convolution
    when: {installed: torch}
    run: |
      import torch, spconv.pytorch as sparse
      x = sparse.SparseConvTensor(torch.ones(1, 8).cuda(), torch.zeros(1, 4, dtype=torch.int32).cuda(), [4, 4, 4], 1)
      sparse.SubMConv3d(8, 8, 3).cuda()(x).features.sum().item()
