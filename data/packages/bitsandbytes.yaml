# Source: cextension.py, which picks one of its libraries by PyTorch's CUDA version.
format: 1
title: bitsandbytes
order: 9
distributions: [bitsandbytes]
per_toolkit: libbitsandbytes
error: "bitsandbytes library load error: {error}"

values:
  followed: [{when: {package.torch.vendor: [nvidia, amd, intel]}, text: "{package.torch.vendor}"}, "{gpu.vendor}"]
  shipped: {file: "libbitsandbytes_cuda*[0-9]{so}", pick: all, after: /libbitsandbytes_cuda, dotted: true}

builds:
  - when: {file: "libbitsandbytes_cuda*", followed: nvidia}
    vendor: nvidia
    toolkit:
      when: {package.torch.toolkit: "*"}
      text:
        - {text: "{env.BNB_CUDA_VERSION}", dotted: true}
        - {when: {version: ">=0.50"}, nearest: "{package.torch.toolkit.series}", among: "{shipped}"}
        - "{package.torch.toolkit.series}"
    kernels: "libbitsandbytes_cuda*"
  - vendor: unknown

loads:
  - {at: [call get_native_library, call run_cuda_setup], open: "{directory}/libbitsandbytes_cpu{so}", failure: note}
  - open: "{directory}/libbitsandbytes_cuda{toolkit.major}{toolkit.minor}{so}"

tests:
  - name: quantization
    run: |
      import torch, bitsandbytes.functional
      bitsandbytes.functional.quantize_blockwise(torch.ones(4096, device="cuda"))
      torch.cuda.synchronize()

import_warnings: ["*compiled without GPU support*", "*Could not find the bitsandbytes CUDA binary*"]
