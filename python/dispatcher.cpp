#include "python/dispatcher.hpp"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <span>

#include "python/unlocked.hpp"
#include "runtime/toolchain/spread.hpp"

namespace volute::python {
namespace {

namespace nb = nanobind;

/// Vector stores that straddle cache lines are slow, and NumPy aligns to less than a line.
constexpr npy_intp line_bytes = 64;

/// Null unless it is a plain array whose elements a C function can read.
PyArrayObject* as_array(nb::handle object) {
  if (!object.is_valid() || PyArray_CheckExact(object.ptr()) == 0) return nullptr;
  auto* const array = reinterpret_cast<PyArrayObject*>(object.ptr());
  return PyArray_ISBEHAVED_RO(array) ? array : nullptr;
}

std::span<const npy_intp> shape_of(PyArrayObject* array) {
  return {PyArray_DIMS(array), static_cast<std::size_t>(PyArray_NDIM(array))};
}

/// Whether its last axes are these, and contiguous.
bool ends_in(PyArrayObject* array, const Shape& core) {
  int axis = PyArray_NDIM(array);
  npy_intp stride = PyArray_ITEMSIZE(array);
  for (auto extent = core.rbegin(); extent != core.rend(); stride *= *extent++) {
    if (--axis < 0 || PyArray_DIM(array, axis) != *extent ||
        (*extent > 1 && PyArray_STRIDE(array, axis) != stride))
      return false;
  }
  return true;
}

/// Whether it has this shape, or as many entries while it or the shape is flat.
bool fits(PyArrayObject* array, const Shape& shape) {
  const std::span<const npy_intp> own = shape_of(array);
  if (own.size() > 1 && shape.size() > 1) return std::ranges::equal(own, shape);
  return PyArray_SIZE(array) == PyArray_MultiplyList(shape.data(), static_cast<int>(shape.size()));
}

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

bool may_overlap(PyArrayObject* a, PyArrayObject* b) {
  const auto first = bounds_of(a), second = bounds_of(b);
  return std::less<>()(first.first, second.second) && std::less<>()(second.first, first.second);
}

nb::object checked(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

/// An aligned view into a slightly longer array.
nb::object new_output(std::span<const npy_intp> batch, const Shape& core, int type) {
  std::array<npy_intp, NPY_MAXDIMS + 32> shape;
  const auto* const end = std::ranges::copy(core, std::ranges::copy(batch, shape.data()).out).out;
  const auto axes = static_cast<int>(end - shape.data());
  npy_intp length = PyArray_OverflowMultiplyList(shape.data(), axes);
  if (length < 0 || length > NPY_MAX_INTP - line_bytes) throw std::bad_alloc();
  length += line_bytes / 4;
  nb::object memory = checked(PyArray_SimpleNew(1, &length, type));
  char* start = PyArray_BYTES(reinterpret_cast<PyArrayObject*>(memory.ptr()));
  start += (0 - reinterpret_cast<std::uintptr_t>(start)) % line_bytes;
  nb::object view = checked(PyArray_SimpleNewFromData(axes, shape.data(), type, start));
  if (PyArray_SetBaseObject(reinterpret_cast<PyArrayObject*>(view.ptr()), memory.release().ptr()) !=
      0)
    throw nb::python_error();
  return view;
}

/// The leading axes, as they were while the GIL was held.
struct Batch {
  struct Axis {
    npy_intp extent;
    npy_intp in_stride;
    npy_intp out_stride;
  };
  std::array<Axis, NPY_MAXDIMS> axes;
  std::size_t count;
  /// How much of the next input and output to ask for before a call.
  npy_intp in_ahead = 0;
  npy_intp out_ahead = 0;
};

/// The two streams go side by side, which keeps more lines on their way.
void prefetch_transform(const Batch& batch, const char* in, const char* out) {
  // GCC takes a function that only prefetches for one without effects, and drops its calls.
  __asm__ __volatile__("");
  for (npy_intp byte = 0; byte < std::max(batch.in_ahead, batch.out_ahead); byte += line_bytes) {
    if (byte < batch.in_ahead) __builtin_prefetch(in + byte, 0, 2);
    if (byte < batch.out_ahead) __builtin_prefetch(out + byte, 0, 2);
  }
}

/// Goes through the axes from this one on. Gives whether every call succeeded.
template <class Call>
bool for_each_transform(const Batch& batch, std::size_t axis, char* in, char* out,
                        const Call& call) {
  if (axis == batch.count) return call(in, out) == 0;
  const auto [extent, in_stride, out_stride] = batch.axes[axis];
  for (npy_intp i = 0; i < extent; ++i) {
    if (i + 1 < extent)
      prefetch_transform(batch, in + (i + 1) * in_stride, out + (i + 1) * out_stride);
    if (!for_each_transform(batch, axis + 1, in + i * in_stride, out + i * out_stride, call))
      return false;
  }
  return true;
}

void run_batch(void* address, std::span<void* const> pointers, const Batch& batch) {
  const Unlocked unlocked;
  const bool done = spread(pointers, [&](void* in, void* out, auto... diagonals) {
    auto* const function = reinterpret_cast<int (*)(void*, void*, decltype(diagonals)...)>(address);
    return for_each_transform(batch, 0, static_cast<char*>(in), static_cast<char*>(out),
                              [=](char* x, char* y) { return function(x, y, diagonals...); });
  });
  if (!done) throw std::bad_alloc();
}

}  // namespace

Dispatcher::Dispatcher(std::vector<Form> forms,
                       const std::vector<std::pair<std::string, Shape>>& diagonals)
    : forms_(std::move(forms)) {
  for (const auto& [name, shape] : diagonals) diagonals_.emplace_back(nb::str(name.c_str()), shape);
}

void Dispatcher::add(Specialisation specialisation) {
  specialisations_.push_back(std::move(specialisation));
}

nb::object Dispatcher::run(nb::handle x, nb::handle out, nb::handle diagonals) const {
  PyArrayObject* const input = as_array(x);
  if (input == nullptr ||
      static_cast<std::size_t>(PyDict_Size(diagonals.ptr())) != diagonals_.size())
    return nb::none();
  const npy_intp size = PyArray_SIZE(input);
  const auto code = std::ranges::find_if(specialisations_, [&](const Specialisation& each) {
    return each.types[0] == PyArray_TYPE(input) && each.sizes.first <= size &&
           size < each.sizes.second;
  });
  const auto form = std::ranges::find_if(forms_, [&](const Form& each) {
    return each.input.size() <= shape_of(input).size() &&
           std::equal(each.input.rbegin(), each.input.rend(), shape_of(input).rbegin());
  });
  if (code == specialisations_.end() || form == forms_.end() ||
      (size > 0 && !ends_in(input, form->input)))
    return nb::none();

  Batch batch;
  batch.count = shape_of(input).size() - form->input.size();
  const std::span<const npy_intp> leading = shape_of(input).first(batch.count);
  nb::object result =
      out.is_none() ? new_output(leading, form->output, code->types[1]) : nb::borrow(out);
  PyArrayObject* const output = as_array(result);
  if (output == nullptr || PyArray_TYPE(output) != code->types[1] || !PyArray_ISWRITEABLE(output) ||
      shape_of(output).size() != batch.count + form->output.size() ||
      !std::equal(leading.begin(), leading.end(), shape_of(output).begin()) ||
      (PyArray_SIZE(output) > 0 && (!ends_in(output, form->output) || may_overlap(input, output))))
    return nb::none();
  for (int axis = 0; axis < static_cast<int>(batch.count); ++axis)
    batch.axes.at(axis) = {leading[axis], PyArray_STRIDE(input, axis),
                           PyArray_STRIDE(output, axis)};

  if (code->prefetches) {
    const npy_intp transforms = PyArray_MultiplyList(leading.data(), static_cast<int>(batch.count));
    batch.in_ahead = PyArray_NBYTES(input) / transforms;
    batch.out_ahead = PyArray_NBYTES(output) / transforms;
  }

  std::array<void*, 2 + max_run_time_diagonals> pointers{PyArray_DATA(input), PyArray_DATA(output)};
  for (std::size_t i = 0; i < diagonals_.size(); ++i) {
    PyArrayObject* const entries =
        as_array(PyDict_GetItem(diagonals.ptr(), diagonals_[i].first.ptr()));
    if (entries == nullptr || PyArray_TYPE(entries) != code->types[2 + i] ||
        !fits(entries, diagonals_[i].second) || !PyArray_IS_C_CONTIGUOUS(entries) ||
        may_overlap(entries, output))
      return nb::none();
    pointers.at(2 + i) = PyArray_DATA(entries);
  }
  run_batch(code->address, std::span(pointers).first(2 + diagonals_.size()), batch);
  return result;
}

void import_numpy() {
  if (_import_array() < 0) throw nb::python_error();
}

}  // namespace volute::python
