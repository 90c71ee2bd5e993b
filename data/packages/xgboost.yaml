# Sources: the wheels of xgboost and xgboost-cpu 3.2.
format: 1
title: XGBoost
distributions: [xgboost, xgboost-cpu, "xgboost-cu*"]
conda: {name: py-xgboost}
gpu: optional
outcome: falls back to the CPU

builds:
  - {when: [{distribution: xgboost-cpu}, {gpu_code: "no", file: "lib/*xgboost{so}"}], vendor: cpu}
  - when: {installer: conda, contains: {"{prefix}/lib/libxgboost.so": XGBoost version not compiled with GPU support}}
    vendor: cpu

gpu_build:
  - {when: {distribution: xgboost-cpu, gpu.vendor: nvidia}, remove: xgboost-cpu, install: "xgboost=={version}"}
  - {when: {installer: conda, gpu.vendor: nvidia}, conda: "py-xgboost=*=cuda*"}

tests:
  - name: training
    run: |
      import json, numpy, xgboost
      settings = {"tree_method": "gpu_hist"} if xgboost.__version__.startswith("1.") else {"device": "cuda"}
      model = xgboost.train(settings, xgboost.DMatrix(numpy.eye(4), label=[0, 1, 0, 1]), 1)
      assert json.loads(model.save_config())["learner"]["generic_param"].get("device") != "cpu", "it trained on the CPU"
