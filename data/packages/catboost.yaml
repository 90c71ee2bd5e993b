# Its one distribution has CUDA on x86-64, with a static runtime.
# Source: the wheel of 1.2.10.
format: 1
title: CatBoost
distributions: [catboost]
gpu: optional

tests:
  - name: training
    run: |
      import catboost
      settings = {"task_type": "GPU", "gpu_ram_part": 0.05, "silent": True, "allow_writing_files": False}
      model = catboost.CatBoostRegressor(iterations=1, **settings)
      model.fit([[0.0], [1.0], [2.0], [3.0]], [0, 1, 2, 3])
