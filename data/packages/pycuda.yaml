# Its extension links what it needs, and SourceModule runs the nvcc that is on PATH.
format: 1
title: PyCUDA
order: 7
distributions: [pycuda]
builds:
  - {vendor: nvidia, toolkit: {linked: "_driver*{ext}"}}
compile:
  - {needed: usually, gpu_compiler: nvcc}
caches: PYCUDA_CACHE_DIR
tests:
  - name: kernel
    run: |
      import pycuda.autoinit, pycuda.compiler, pycuda.driver
      fill = pycuda.compiler.SourceModule(KERNEL, no_extern_c=True).get_function("fill")
      fill(pycuda.driver.mem_alloc(4), block=(1, 1, 1))
      pycuda.driver.Context.synchronize()
  - name: source
    needs: compile
    run: |
      import pycuda.compiler
      pycuda.compiler.compile(KERNEL, no_extern_c=True, arch=target or "sm_75")
