# There is one distribution for each major version of CUDA.
# Source: the wheel of 2.4.
format: 1
title: DALI
distributions: [nvidia-dali-cuda120, "nvidia-dali-*cuda*"]
parts: ["nvidia-nvimgcodec-*"]
directory: dali

tests:
  - name: pipeline
    run: |
      from nvidia.dali import Pipeline, fn
      pipeline = Pipeline(batch_size=1, num_threads=1, device_id=0)
      pipeline.set_outputs(fn.random.uniform(device="gpu"))
      pipeline.build()
      pipeline.run()
