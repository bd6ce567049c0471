// NumPy's arrays, as generated code sees them.
#pragma once

#include <span>

#include "python/objects.hpp"

#define NPY_NO_DEPRECATED_API NPY_1_22_API_VERSION
#define NPY_TARGET_VERSION NPY_1_22_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL volute_numpy_api
#ifndef VOLUTE_OWNS_NUMPY_API
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

namespace volute::python {

constexpr npy_intp line_bytes = 64;

/// Null unless it is an array of a type that generated code stores, and C can read it.
PyArrayObject* as_stored_array(PyObject* object);
/// Whether it holds floats or doubles, real or complex.
bool holds_floats(PyArrayObject* array);

std::span<const npy_intp> shape_of(PyArrayObject* array);
std::span<const npy_intp> strides_of(PyArrayObject* array);
npy_intp values_of(std::span<const npy_intp> shape);

/// Whether the ranges of their addresses meet.
bool may_overlap(PyArrayObject* a, PyArrayObject* b);

/// A dense array that owns its memory. Unless it is small, that starts at a cache line: vector
/// stores that straddle lines are slow, and NumPy aligns to less.
Object new_array(std::span<const npy_intp> shape, std::span<const npy_intp> strides, int type);

}  // namespace volute::python
