#include "python/arrays.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>

namespace volute::python {
namespace {

/// Below so many values, changing the allocator takes longer than alignment saves.
constexpr npy_intp fewest_aligned_values = 1024;

/// Its lowest byte, and the one after its highest.
std::pair<const char*, const char*> bounds_of(PyArrayObject* array) {
  const char *low = PyArray_BYTES(array), *high = low + PyArray_ITEMSIZE(array);
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    const npy_intp reach =
        std::max<npy_intp>(PyArray_DIM(array, axis) - 1, 0) * PyArray_STRIDE(array, axis);
    (reach < 0 ? low : high) += reach;
  }
  return {low, high};
}

/// An allocator for NumPy that takes longer blocks from NumPy's own, which knows about huge pages.
class LineAllocator {
 public:
  static PyObject* handler() {
    static PyDataMem_Handler functions{"volute", 1, {nullptr, allocate, zeros, resize, release}};
    static PyObject* const capsule = checked(PyCapsule_New(&functions, "mem_handler", nullptr));
    return capsule;
  }

 private:
  /// It lies just before the values.
  struct Header {
    void* block;
    std::size_t bytes;
  };
  static constexpr std::size_t extra_bytes = sizeof(Header) + line_bytes;

  static const PyDataMemAllocator& base() {
    static const auto* const own = static_cast<PyDataMem_Handler*>(
        PyCapsule_GetPointer(PyDataMem_DefaultHandler, "mem_handler"));
    return own->allocator;
  }

  static Header& header_of(void* values) { return static_cast<Header*>(values)[-1]; }

  static void* allocate(void*, std::size_t bytes) {
    auto* const block = static_cast<char*>(base().malloc(base().ctx, bytes + extra_bytes));
    if (block == nullptr) return nullptr;
    char* values = block + sizeof(Header);
    values += (0 - reinterpret_cast<std::uintptr_t>(values)) % line_bytes;
    header_of(values) = {block, bytes};
    return values;
  }

  static void* zeros(void*, std::size_t count, std::size_t bytes) {
    void* const values = allocate(nullptr, count * bytes);
    return values != nullptr ? std::memset(values, 0, count * bytes) : nullptr;
  }

  static void* resize(void*, void* values, std::size_t bytes) {
    void* const moved = allocate(nullptr, bytes);
    if (moved == nullptr || values == nullptr) return moved;
    std::memcpy(moved, values, std::min(bytes, header_of(values).bytes));
    release(nullptr, values, 0);
    return moved;
  }

  static void release(void*, void* values, std::size_t) {
    if (values == nullptr) return;
    const auto [block, bytes] = header_of(values);
    base().free(base().ctx, block, bytes + extra_bytes);
  }
};

}  // namespace

bool holds_floats(PyArrayObject* array) {
  const int type = PyArray_TYPE(array);
  return type == NPY_FLOAT || type == NPY_DOUBLE || type == NPY_CFLOAT || type == NPY_CDOUBLE;
}

PyArrayObject* as_stored_array(PyObject* object) {
  if (PyArray_CheckExact(object) == 0) return nullptr;
  auto* const array = reinterpret_cast<PyArrayObject*>(object);
  const int type = PyArray_TYPE(array);
  const bool is_stored = holds_floats(array) || type == NPY_HALF || type == NPY_UINT16 ||
                         type == NPY_UINT8 || type == NPY_INT8 || type == NPY_INT16 ||
                         type == NPY_INT32;
  return is_stored && PyArray_ISBEHAVED_RO(array) ? array : nullptr;
}

std::span<const npy_intp> shape_of(PyArrayObject* array) {
  return {PyArray_DIMS(array), static_cast<std::size_t>(PyArray_NDIM(array))};
}

std::span<const npy_intp> strides_of(PyArrayObject* array) {
  return {PyArray_STRIDES(array), static_cast<std::size_t>(PyArray_NDIM(array))};
}

npy_intp values_of(std::span<const npy_intp> shape) {
  return std::accumulate(shape.begin(), shape.end(), npy_intp{1}, std::multiplies<>());
}

bool may_overlap(PyArrayObject* a, PyArrayObject* b) {
  const auto first = bounds_of(a), second = bounds_of(b);
  return std::less<>()(first.first, second.second) && std::less<>()(second.first, first.second);
}

Object new_array(std::span<const npy_intp> shape, std::span<const npy_intp> strides, int type) {
  const auto make = [&] {
    return PyArray_NewFromDescr(&PyArray_Type, PyArray_DescrFromType(type),
                                static_cast<int>(shape.size()), shape.data(), strides.data(),
                                nullptr, 0, nullptr);
  };
  if (values_of(shape) < fewest_aligned_values) return owned(make());
  const Object usual = owned(PyDataMem_SetHandler(LineAllocator::handler()));
  Object array(make());
  PyObject *type_raised = nullptr, *raised = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type_raised, &raised, &traceback);
  const Object ours(PyDataMem_SetHandler(usual.get()));
  if (!array) PyErr_Restore(type_raised, raised, traceback);
  return array && ours ? std::move(array) : throw PythonError();
}

}  // namespace volute::python
