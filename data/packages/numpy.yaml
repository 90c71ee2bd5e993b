# NumPy 1's import_array asks for numpy.core._multiarray_umath alone. NumPy 2's asks for numpy._core first.
# Source: numpy/_core/code_generators/generate_numpy_api.py.
format: 1
title: NumPy
distributions: [numpy]
gpu: none
abi:
  major: 2
  error: A module that was compiled using NumPy 1.x cannot be run in NumPy {version}
  marker: module compiled against ABI version
  new: numpy._core
  old: numpy.core.
  # Cython compares the sizes of NumPy's types before it calls import_array.
  size_marker: size changed, may indicate binary incompatibility
  size_error: "ValueError: numpy.dtype size changed, may indicate binary incompatibility"
