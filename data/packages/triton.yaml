# It builds a small C module, and runs a ptxas of its own. triton-windows ships its C compiler too.
# Sources: knobs.py, runtime/build.py and backends/nvidia/{driver,compiler}.py.
format: 1
title: Triton
order: 8
distributions: [triton, triton-windows, "pytorch-triton*"]
install: [{when: {os: windows}, text: triton-windows}, triton]

values:
  followed: [{when: {package.torch.vendor: [nvidia, amd, intel]}, text: "{package.torch.vendor}"}, "{gpu.vendor}"]

builds:
  - {when: {file: [backends/nvidia, third_party/cuda]}, vendor: "{followed}"}
  - {when: {file: backends/amd}, vendor: amd}
  - vendor: unknown

loads:
  - when: {vendor: nvidia}
    unless: {os: windows}
    compiler:
      roots: backends/nvidia
      libdevice:
        file:
          - "{env.TRITON_LIBDEVICE_PATH}"
          - backends/nvidia/lib/libdevice.10.bc
          - third_party/cuda/lib/libdevice.10.bc
          - language/libdevice.10.bc
      ptxas:
        - {file: ["{env.TRITON_PTXAS_PATH}", backends/nvidia/bin/ptxas, third_party/cuda/bin/ptxas]}
        - {when: {python.conda: "yes"}, program: ptxas}
      newer_ptxas:
        when: {file: backends/nvidia/bin/ptxas-blackwell}
        file: ["{env.TRITON_PTXAS_BLACKWELL_PATH}", backends/nvidia/bin/ptxas-blackwell]
      newer_from:
        - {in: backends/nvidia/compiler.py, after: ["def get_ptxas(", "arch < "], fields: 1}
        - {in: backends/nvidia/compiler.py, after: ["def get_ptxas(", "arch >= "], fields: 1}
        - "100"
      essential: true
      shipped: true

compile:
  - {product: its first kernel, needed: usually, host_variable: CC, python_headers: true}
  - unless: {os: windows}
    host: ["{env.CC}", {program: gcc, as: gcc}, {program: clang, as: clang}, gcc]
    driver_variable: {when: {vendor: nvidia}, text: TRITON_LIBCUDA_PATH}

caches: TRITON_CACHE_DIR
tests:
  - name: kernel
    when: {package.torch.vendor: [nvidia, amd]}
    run: |
      import torch, triton, triton.language as tl

      @triton.jit
      def fill(cells):
          tl.store(cells, 1.0)

      cells = torch.zeros(1, device="cuda")
      fill[(1,)](cells)
      cells.item()
  - name: module
    needs: compile
    run: |
      import os, triton.runtime.build
      builder, source = triton.runtime.build._build, scratch_file("fill.c", EXTENSION)
      lists = builder.__code__.co_argcount - len(builder.__defaults__ or ()) - 3
      builder("fill", source, os.path.dirname(source), *[[] for _ in range(lists)])
