# Up to 1.13 it links CUDA. Since then it opens each library by name, and uses the CPU if one fails.
# Sources: dlopen_checker.cc, dso_loader.cc and cuda_root_path.cc in TSL; tensorflow/__init__.py.
format: 1
title: TensorFlow
order: 2
distributions: [tensorflow, tensorflow-gpu, tensorflow-cpu, tensorflow-rocm]
releases: tensorflow
error: "Could not load dynamic library '{name}'; dlerror: {error}"
outcome: falls back to the CPU
directory: {file: ../tensorflow_core/python, up: 1}

# It sets attributes on numpy.issubdtype, which is a built-in function since NumPy 2.6.
limits:
  - versions: ">=2.20,<=2.22.1"
    needs: "numpy<2.6"
    error: "AttributeError: 'builtin_function_or_method' object has no attribute '_tf_api_names'"

values:
  info: "{directory}/python/platform/build_info.py"
  header:
    file: [include/third_party/gpus/cuda/cuda_config.h, include/external/local_config_cuda/cuda/cuda/cuda_config.h]
  is_cuda: {in: "{info}", assigned: is_cuda_build}
  is_rocm: {in: "{info}", assigned: is_rocm_build}
  linked: {linked: "python/_pywrap_tensorflow_internal{ext}"}
  cuda_text:
    - {in: "{header}", assigned: TF_CUDA_VERSION}
    - "{linked}"
    - {in: "{info}", assigned: [cuda_version, cuda_version_number]}
  cudnn_text:
    - {in: "{header}", assigned: TF_CUDNN_VERSION}
    - {in: "{info}", assigned: [cudnn_version, cudnn_version_number]}
  # On Windows these are parts of DLL names: 64_112 for CUDA 11.2, and 64_8 for cuDNN 8.
  stated_cuda: [{text: "{cuda_text}", after: "64_", dotted: true}, "{cuda_text}"]
  stated_cudnn: [{text: "{cudnn_text}", after: "64_"}, "{cudnn_text}"]
  cudnn_major: {in: include/external/cuda_cudnn/include/cudnn_version.h, assigned: CUDNN_MAJOR}
  cudnn_minor: {in: include/external/cuda_cudnn/include/cudnn_version.h, assigned: CUDNN_MINOR}
  # The header knows the names in a version that is newer than the tables.
  numbers: {when: {os: linux}, text: "{header}"}
  checked:
    all:
      - [{in: "{numbers}", assigned: TF_CUDART_VERSION, as: "libcudart.so.{it}"}, "{cuda.cudart}"]
      - [{in: "{numbers}", assigned: TF_CUBLAS_VERSION, as: "libcublas.so.{it}"}, "{cuda.cublas}"]
      - when: {toolkit: ">=11"}
        text: [{in: "{numbers}", assigned: TF_CUBLAS_VERSION, as: "libcublasLt.so.{it}"}, "{cuda.cublasLt}"]
      - [{in: "{numbers}", assigned: TF_CUFFT_VERSION, as: "libcufft.so.{it}"}, "{cuda.cufft}"]
      - when: {version: "<2.14"}
        text: [{in: "{numbers}", assigned: TF_CURAND_VERSION, as: "libcurand.so.{it}"}, "{cuda.curand}"]
      - [{in: "{numbers}", assigned: TF_CUSOLVER_VERSION, as: "libcusolver.so.{it}"}, "{cuda.cusolver}"]
      - [{in: "{numbers}", assigned: TF_CUSPARSE_VERSION, as: "libcusparse.so.{it}"}, "{cuda.cusparse}"]
      - [{in: "{numbers}", assigned: TF_CUDNN_VERSION, as: "libcudnn.so.{it}"}, "{cuda.cudnn}"]

builds:
  - when: [{is_cuda: "True"}, {linked: "*"}]
    vendor: nvidia
    toolkit:
      - {when: {release.toolkit: "=={stated_cuda}"}, text: "{release.toolkit}"}
      - {text: "{stated_cuda}", fields: 2}
      - "{release.toolkit}"
    # Before 2.20 the files give only cuDNN's major. The minor in the table is that of Google's builds, not conda's.
    cudnn:
      - "{cudnn_major}.{cudnn_minor}"
      - {when: {installer: conda}, text: "{stated_cudnn}"}
      - {when: {distribution: "*", release.cudnn: "=={stated_cudnn}"}, text: "{release.cudnn}"}
      - "{stated_cudnn}"
      - {when: {distribution: "*"}, unless: {installer: conda}, text: "{release.cudnn}"}
    architectures: {in: "{info}", assigned: cuda_compute_capabilities}
    kernels: ["libtensorflow_cc.so*", "_pywrap_tensorflow_internal.*"]
  - when: {distribution: tensorflow-gpu}
    unless: {is_cuda: "*"}
    vendor: nvidia
    toolkit: "{release.toolkit}"
    cudnn: {unless: {installer: conda}, text: "{release.cudnn}"}
    kernels: "_pywrap_tensorflow_internal.*"
  - {when: {is_rocm: "True"}, vendor: amd, kernels: ["libtensorflow_cc.so*", "_pywrap_tensorflow_internal.*"]}
  - {when: {os: macos, cpu: aarch64, file: "{site}/tensorflow-plugins/libmetal_plugin.dylib"}, vendor: apple}
  - {when: {file: "{site}/tensorflow-plugins"}, vendor: other}
  - {when: {is_cuda: "*"}, vendor: cpu}
  - vendor: unknown

loads:
  # From 1.15 to 2.1 its modules are forwarded to tensorflow_core, by code that the scan cannot follow.
  - at: imported
    when: {os: windows, file: ../tensorflow_core, contains: {python/platform/build_info.py: msvcp140_1.dll}}
    open: msvcp140_1.dll
    error: "ImportError: Could not find the DLL(s) '{name}'"
  - at: imported
    when: {os: windows, file: ../tensorflow_core/python/_pywrap_tensorflow_internal.pyd}
    open: "{directory}/python/_pywrap_tensorflow_internal.pyd"
    dll_search: altered
    error: "ImportError: DLL load failed: {error}"
  - at: imported
    when: {contains: {__init__.py: tensorflow-plugins}}
    open: "{sites}/tensorflow-plugins/*{so}"
    error: "tensorflow.python.framework.errors_impl.NotFoundError: {error}"
  # The code that calls dlopen is in libtensorflow_framework, so only its RPATH counts.
  - when: {version: ">=1.14,<2.12", vendor: nvidia, toolkit: "*"}
    from: ["libtensorflow_framework.so*", "_pywrap_tensorflow_internal.*"]
    open: "{checked}"
  - when: {version: ">=2.12", vendor: nvidia, toolkit: "*"}
    from: ["libtensorflow_framework.so*", "_pywrap_tensorflow_internal.*"]
    open: "{checked}"
    error: Cannot dlopen some GPU libraries. Skipping registering GPU devices...
  - when: {version: ">=2", vendor: nvidia, toolkit: "*"}
    from: ["libtensorflow_framework.so*", "_pywrap_tensorflow_internal.*"]
    compiler:
      xla: [{when: {version: ">=2.10,<2.16"}, text: path-first}, flag-first]
      roots:
        - - {in: "{header}", assigned: TF_CUDA_TOOLKIT_PATH, as: "{it}"}
          - {when: {os: windows}, text: "/Program Files/NVIDIA GPU Computing Toolkit/CUDA/v{toolkit}"}
          - {unless: {header: "*"}, text: "/usr/local/cuda-{toolkit}"}
        - /usr/local/cuda
        - {when: {version: ">=2.20"}, text: /opt/cuda}
        - {when: {version: ">=2.14", toolkit: "<13"}, text: ../nvidia/cuda_nvcc}
        - {when: {version: ">=2.14", toolkit: ">=13"}, text: ../nvidia/cu13}
        - {when: {version: ">=2.18"}, text: ./cuda}
        - {when: {version: ">=2.19"}, text: ../../../..}
      # Since 2.8 some ordinary kernels are compiled when first called, and since 2.11 so are Keras's optimizers.
      essential: {when: {version: ">=2.8"}, text: true}
      driver_assembles: true

test_variables: TF_FORCE_GPU_ALLOW_GROWTH=true
tests:
  - name: product
    run: |
      import tensorflow as tf
      eager = getattr(tf, "executing_eagerly", bool)()
      if eager:
          tf.config.set_soft_device_placement(False)
      with tf.device("/gpu:0"):
          square = tf.matmul(tf.ones((16, 16)), tf.ones((16, 16)))
      square.numpy() if eager else tf.Session().run(square)
  - name: convolution
    run: |
      import tensorflow as tf
      eager = getattr(tf, "executing_eagerly", bool)()
      with tf.device("/gpu:0"):
          square = tf.nn.conv2d(tf.ones((1, 16, 16, 1)), tf.ones((3, 3, 1, 1)), [1, 1, 1, 1], "SAME")
      square.numpy() if eager else tf.Session().run(square)
  - name: kernel
    when: {version: ">=2.5"}
    run: |
      import tensorflow as tf
      with tf.device("/gpu:0"):
          tf.function(lambda x: tf.pow(x + 1, x), jit_compile=True)(tf.ones((16, 16))).numpy()
  - name: Metal
    needs: mps
    when: {file: "{site}/tensorflow-plugins/libmetal_plugin.dylib"}
    run: |
      import tensorflow as tf
      tf.config.set_soft_device_placement(False)
      with tf.device("/gpu:0"):
          tf.matmul(tf.ones((16, 16)), tf.ones((16, 16))).numpy()
