# Source: jax_plugins/xla_cuda<N>/__init__.py, which runs when the first array is made.
format: 1
title: JAX
order: 3
distributions: [jax]
parts: [jaxlib, "jax-*-plugin", "jax-*-pjrt"]
releases: jax
conda: {name: jaxlib}
systems: [linux]
error: "RuntimeError: Unable to load {name}. Is it installed?"
outcome: falls back to the CPU

values:
  plugin: {file: "../jax_plugins/xla_cuda[0-9]*", pick: last}
  plugin_major: {text: "{plugin}", after: /jax_plugins/xla_cuda, fields: 1}
  local_major: {installed: jaxlib, after: +cuda, fields: 1}
  rocm: {file: "../jax_plugins/xla_rocm[0-9]*", pick: last, after: /jax_plugins/xla_rocm}
  wheel_roots: {file: ["{sys.path}/nvidia/cu13", "{sys.path}/nvidia/cuda_nvcc"], pick: all}

builds:
  - when: {plugin: "*"}
    vendor: nvidia
    toolkit: "{plugin_major}"
    cudnn: {requires: "nvidia-cudnn*", of: "jax-cuda{plugin_major}-plugin"}
  # Its kernels for linear algebra are precompiled; the rest is compiled as it goes.
  - {when: {rocm: "*"}, vendor: amd, toolkit: [{when: {rocm: "60"}, text: "6"}, "{rocm}"], kernels: "_prng*.so"}
  - {when: {local_major: "*"}, vendor: nvidia, toolkit: "{local_major}"}
  - {when: [{file: "../jax_plugins/*"}, {installed: libtpu}], vendor: other}
  - {when: {installed: jaxlib}, unless: {file: "../jaxlib/cuda/*.so"}, vendor: cpu}
  - vendor: unknown

loads:
  - when: {env.JAX_PLATFORMS: "*"}
    unless: [{env.JAX_PLATFORMS: "*gpu*"}, {vendor: nvidia, env.JAX_PLATFORMS: "*cuda*"}, {vendor: amd, env.JAX_PLATFORMS: "*rocm*"}]
    stop: true
  - when: {vendor: amd}
    open:
      - ../jax_rocm*_plugin/rocm_plugin_extension*.so
      - ../jax_plugins/xla_rocm*/xla_rocm_plugin.so
      - ../jax_rocm*_plugin/_prng*.so
  - {open: {in: "{plugin}/__init__.py", quoted: "lib*.so.[0-9]*"}, search: "{sys.path}/nvidia/*/lib", failure: ignored}
  - open:
      - "../jax_cuda{plugin_major}_plugin/cuda_plugin_extension*.so"
      - "../jax_cuda{plugin_major}_plugin/_versions*.so"
      - "{plugin}/xla_cuda_plugin.so"
  # Its start-up check, which old versions lack.
  - when: {loaded: xla_cuda_plugin.so}
    from: "_versions*.so"
    open: ["{cuda.cudart}", "{cuda.cufft}", "{cuda.cusolver}", "{cuda.cublas}", "{cuda.cupti}", "{cuda.cusparse}", "{cuda.cudnn}"]
  - unless: {loaded: "_versions*.so"}
    from: xla_cuda_plugin.so
    open: ["{cuda.cudart}", "{cuda.cublas}", "{cuda.cudnn}"]
  - from: xla_cuda_plugin.so
    compiler:
      xla: [{when: [{env.CUDA_ROOT: "*"}, {wheel_roots: "*"}], text: root-first}, flag-first]
      roots: ["{env.CUDA_ROOT}", "{wheel_roots}", /usr/local/cuda, /opt/cuda, "{prefix}"]
      essential: true

test_variables: XLA_PYTHON_CLIENT_PREALLOCATE=false
tests:
  - name: product
    run: |
      import jax, numpy
      square = jax.device_put(numpy.ones((16, 16), "float32"), jax.devices("gpu")[0])
      jax.numpy.matmul(square, square).block_until_ready()
  - name: convolution
    run: |
      import jax, numpy
      square = jax.device_put(numpy.ones((1, 1, 16, 16), "float32"), jax.devices("gpu")[0])
      jax.lax.conv(square, square[:, :, :3, :3], (1, 1), "SAME").block_until_ready()
  - name: kernel
    run: |
      import jax, numpy
      square = jax.device_put(numpy.ones((16, 16), "float32"), jax.devices("gpu")[0])
      jax.jit(jax.numpy.sin)(square).block_until_ready()
