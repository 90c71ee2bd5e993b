# It ships one library for each major version of FFmpeg, and no FFmpeg. Older versions fail at import without it, and
# newer ones at the first audio or video file.
# Sources: _core/ops.py and _internally_replaced_utils.py in 0.7, 0.10, 0.17 and 1.0.
format: 1
title: TorchCodec
distributions: [torchcodec]
gpu: optional
error: "RuntimeError: Could not load libtorchcodec"

values:
  cores:
    all:
      - {file: "libtorchcodec_core9{so}"}
      - {file: "libtorchcodec_core8{so}"}
      - {file: "libtorchcodec_core7{so}"}
      - {file: "libtorchcodec_core6{so}"}
      - {file: "libtorchcodec_core5{so}"}
      - {file: "libtorchcodec_core4{so}"}

loads:
  - at: [call load_torchcodec_shared_libraries, call load_core_libraries]
    when: {os: windows}
    dll_directories: {program: ffmpeg, up: 1}
  - {at: call load_torchcodec_shared_libraries, one_of: "{cores}", for: FFmpeg}
  - at: call load_core_libraries
  - at: first-use
    when: {contains: {_internally_replaced_utils.py: load_core_libraries}}
    one_of: "{cores}"
    for: FFmpeg

tests:
  - name: FFmpeg
    needs: nothing
    run: |
      import wave, torchcodec.decoders
      path = scratch_file("silence.wav", "")
      with wave.open(path, "wb") as file:
          file.setparams((1, 2, 8000, 0, "NONE", ""))
          file.writeframes(bytes(1600))
      torchcodec.decoders.AudioDecoder(path).get_all_samples()
