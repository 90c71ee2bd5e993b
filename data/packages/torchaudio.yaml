# From 2.9 on it reads and writes every file through TorchCodec, which it does not require.
# Sources: __init__.py and _torchcodec.py in 2.8 and 2.11.
format: 1
title: torchaudio
distributions: [torchaudio]
gpu: optional

values:
  called: {when: {mentioned: [torchaudio.load, torchaudio.save]}, text: "yes"}

loads:
  - at: first-use
    when: {file: _torchcodec.py, version: ">=2.9", called: "yes"}
    import: torchcodec
    install: torchcodec
    for: torchaudio.load
    error: "ImportError: TorchCodec is required for load_with_torchcodec"
  - at: first-use
    when: {file: _torchcodec.py, version: ">=2.9", asked: torchaudio}
    unless: {mentioned: torchaudio}
    import: torchcodec
    install: torchcodec
    for: torchaudio.load
    failure: warning

tests:
  - name: filter
    run: |
      import torch, torchaudio
      taps = torch.tensor([1.0, 0.5], device="cuda")
      torchaudio.functional.lfilter(torch.zeros(1, 16, device="cuda"), taps, taps).sum().item()
  - name: file
    needs: nothing
    when: {version: ">=2.9", installed: torchcodec}
    run: |
      import torch, torchaudio
      path = scratch_file("silence.wav", "")
      torchaudio.save(path, torch.zeros(1, 800), 8000)
      torchaudio.load(path)
