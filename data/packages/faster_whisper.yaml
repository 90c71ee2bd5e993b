# CTranslate2 does its work on the GPU. Only its voice detector uses ONNX Runtime, and always on the CPU.
# Sources: transcribe.py and vad.py in 1.2.1.
format: 1
title: faster-whisper
distributions: [faster-whisper]

builds:
  - {when: {package.ctranslate2.vendor: [nvidia, amd]}, vendor: "{package.ctranslate2.vendor}"}
  - vendor: unknown

tests:
  - name: voice
    needs: nothing
    run: |
      import numpy, faster_whisper.vad
      faster_whisper.vad.get_speech_timestamps(numpy.zeros(1024, dtype=numpy.float32))
