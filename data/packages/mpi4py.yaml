# From 4.1 on its wheels have one extension for each kind of MPI. It opens an MPI library to choose between them.
# Source: _mpiabi.py in 4.1.0.
format: 1
title: mpi4py
distributions: [mpi4py]
gpu: none
error: "RuntimeError: cannot load MPI library"

loads:
  - at: first-use
    when: {os: linux, file: "MPI.mpich.*"}
    unless: [{env.MPI4PY_MPIABI: "*"}, {env.MPI4PY_LIBMPI: "*"}, {loaded: "libmpi.so*"}]
    one_of:
      - {file: ["{prefix}/lib/libmpi.so.*", "{user_site}/../../libmpi.so.*", "{base_prefix}/lib/libmpi.so.*"]}
      - libmpi.so.12
      - libmpi.so.40
      - {when: {finds: libmpi.so}, text: libmpi.so}
    install: mpich
  - {at: first-use, when: {loaded: "libmpi.so.12*"}, open: "MPI.mpich.*.so", error: "ImportError: {error}"}
  - {at: first-use, when: {loaded: "libmpi.so.40*"}, open: "MPI.openmpi.*.so", error: "ImportError: {error}"}

tests:
  - name: library
    needs: nothing
    run: |
      import mpi4py
      mpi4py.rc.initialize = False
      from mpi4py import MPI
      MPI.Get_library_version()
