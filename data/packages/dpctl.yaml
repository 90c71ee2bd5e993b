# It links the SYCL runtime, and that finds the devices.
format: 1
title: dpctl
order: 11
distributions: [dpctl]
releases: dpctl
systems: [linux]
traits: [cpu-device]
outcome: lists no device
builds:
  - vendor: intel
tests:
  - name: product
    run: |
      import dpctl
      dpctl.SyclQueue().wait()
