// The part of a call from Python that has to be quick.
//
// A call's key is all that its plan depends on: the small arguments by value, and the arrays by
// their dtype, shape and strides. A call whose key is in the dict `_plans` runs that plan. Any
// other goes to the method `_miss`, which checks it, and may add a plan for the next time.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "formula/spl/run_time.hpp"
#include "python/parts.hpp"
#include "python/plan.hpp"

namespace volute::python {
namespace {

/// Only a call with so many values can gain from threads, so a smaller one never asks for the
/// default number.
constexpr npy_intp fewest_threaded_values = 1 << 14;

/// The names that every call looks up.
struct Names {
  PyObject* plans = checked(PyUnicode_InternFromString("_plans"));
  PyObject* miss = checked(PyUnicode_InternFromString("_miss"));
  PyObject* default_workers = checked(PyUnicode_InternFromString("_default_workers"));
};

const Names& names() {
  static const Names all;
  return all;
}

/// The arguments of a call: the positional ones, and then the keywords in their order.
class KeyedCall {
 public:
  KeyedCall(PyObject* self, PyObject* args, PyObject* kwargs) {
    add(reinterpret_cast<std::intptr_t>(self));
    for (Py_ssize_t i = 0, count = PyTuple_Size(args); i < count; ++i)
      add_argument(PyTuple_GetItem(args, i));
    PyObject *name = nullptr, *value = nullptr;
    for (Py_ssize_t i = 0; kwargs != nullptr && PyDict_Next(kwargs, &i, &name, &value) != 0;) {
      add_text(Tag::Keyword, name);
      add_argument(value);
    }
    if (most_values_ >= fewest_threaded_values)
      add_integer(owned(PyObject_CallMethodObjArgs(self, names().default_workers, nullptr)).get());
  }

  /// None if an argument is of a kind that a key cannot hold.
  [[nodiscard]] Object key() const {
    return has_key_ ? owned(PyBytes_FromStringAndSize(key_.data(), length_)) : none();
  }

  /// Null for the place -1, and for anything but an array.
  [[nodiscard]] PyArrayObject* array_at(Py_ssize_t place) const {
    return place >= 0 ? arrays_.at(place) : nullptr;
  }

 private:
  enum class Tag : char { None, Boolean, Integer, Text, Sequence, Array, Keyword };

  void add_bytes(const void* bytes, Py_ssize_t count) {
    has_key_ = has_key_ && count <= std::ssize(key_) - length_;
    if (!has_key_ || count == 0) return;
    std::memcpy(key_.data() + length_, bytes, count);
    length_ += count;
  }

  template <class T>
  void add(T value) {
    add_bytes(&value, sizeof value);
  }

  void give_up() {
    PyErr_Clear();
    has_key_ = false;
  }

  void add_text(Tag tag, PyObject* text) {
    Py_ssize_t count = 0;
    const char* const bytes = PyUnicode_AsUTF8AndSize(text, &count);
    if (bytes == nullptr) return give_up();
    add(tag);
    add(static_cast<int>(count));
    add_bytes(bytes, count);
  }

  void add_integer(PyObject* object) {
    if (!PyLong_CheckExact(object) && !PyArray_IsScalar(object, Integer)) return give_up();
    const Py_ssize_t value = PyNumber_AsSsize_t(object, PyExc_OverflowError);
    if (value == -1 && PyErr_Occurred() != nullptr) return give_up();
    add(Tag::Integer);
    add(value);
  }

  void add_sequence(PyObject* sequence) {
    const Py_ssize_t count = PySequence_Size(sequence);
    if (count < 0 || count > NPY_MAXDIMS) return give_up();
    add(Tag::Sequence);
    add(static_cast<char>(count));
    for (Py_ssize_t i = 0; i < count; ++i)
      add_integer(owned(PySequence_GetItem(sequence, i)).get());
  }

  void add_array(PyArrayObject* array) {
    const std::span<const npy_intp> shape = shape_of(array), strides = strides_of(array);
    add(Tag::Array);
    for (const int each : {PyArray_TYPE(array), PyArray_NDIM(array), +PyArray_ISWRITEABLE(array)})
      add(static_cast<char>(each));
    add_bytes(shape.data(), static_cast<Py_ssize_t>(shape.size_bytes()));
    add_bytes(strides.data(), static_cast<Py_ssize_t>(strides.size_bytes()));
    most_values_ = std::max(most_values_, values_of(shape));
  }

  void add_argument(PyObject* value) {
    if (count_ == arrays_.size()) return give_up();
    PyArrayObject* const array = arrays_.at(count_++) = as_stored_array(value);
    if (array != nullptr) {
      add_array(array);
      // A few integers may be axes or sizes, whose values count.
      if (count_ > 1 && PyArray_ISINTEGER(array) && PyArray_NDIM(array) <= 1 &&
          values_of(shape_of(array)) <= NPY_MAXDIMS)
        add_sequence(value);
    } else if (value == Py_None) {
      add(Tag::None);
    } else if (count_ == 1) {
      give_up();  // It is an input that has to be converted.
    } else if (PyBool_Check(value) || PyArray_IsScalar(value, Bool)) {
      add(Tag::Boolean);
      add(PyObject_IsTrue(value) != 0);
    } else if (PyUnicode_CheckExact(value) || PyArray_IsScalar(value, Unicode)) {
      add_text(Tag::Text, value);
    } else if (PyTuple_CheckExact(value) || PyList_CheckExact(value) || PyRange_Check(value) ||
               PyArray_CheckExact(value)) {
      add_sequence(value);
    } else {
      add_integer(value);
    }
  }

  std::array<char, 2048> key_;
  Py_ssize_t length_ = 0;
  bool has_key_ = true;
  std::array<PyArrayObject*, 8 + max_run_time_diagonals> arrays_;
  std::size_t count_ = 0;
  npy_intp most_values_ = 0;
};

/// For a `volute.dispatch.Entry`. Gives null if the output overlaps another operand.
Object run_entry(PyObject* entry, const KeyedCall& call) {
  PyObject *const plan = checked(PyTuple_GetItem(entry, 0)),
                  *const prepare = checked(PyTuple_GetItem(entry, 1)),
                  *const places = checked(PyTuple_GetItem(entry, 2));
  std::array<PyArrayObject*, 2 + max_run_time_diagonals> operands{};
  const Py_ssize_t count = PyTuple_Size(places);
  for (Py_ssize_t i = 0; i < count; ++i)
    operands.at(i) = call.array_at(PyLong_AsSsize_t(PyTuple_GetItem(places, i)));
  Object prepared;
  if (prepare != Py_None) {
    prepared = owned(PyObject_CallFunctionObjArgs(prepare, operands[0], nullptr));
    operands[0] = as_stored_array(prepared.get());
  }
  return value_in<Plan>(plan).run(std::span(operands).first(count));
}

Object dispatch(PyObject* self, PyObject* args, PyObject* kwargs) {
  const KeyedCall call(self, args, kwargs);
  const Object key = call.key(), plans = owned(PyObject_GetAttr(self, names().plans));
  if (PyObject* const entry = PyDict_GetItem(plans.get(), key.get())) {
    // Another thread may drop the entry while this one runs it.
    if (Object output = run_entry(borrowed(entry).get(), call)) return output;
  }
  const Object keywords = kwargs != nullptr ? borrowed(kwargs) : owned(PyDict_New());
  return owned(
      PyObject_CallMethodObjArgs(self, names().miss, key.get(), args, keywords.get(), nullptr));
}

/// `functions[name](*args, **kwargs)`, which is what a backend for SciPy has to do.
Object call_among(const Argument& functions, const Argument& name, const Argument& args,
                  const Argument& kwargs) {
  const Object function = owned(PyObject_GetItem(functions.get(), name.get()));
  if (!PyTuple_Check(args.get()) || !PyDict_Check(kwargs.get())) {
    PyErr_BadArgument();
    throw PythonError();
  }
  return owned(PyObject_Call(function.get(), args.get(), kwargs.get()));
}

bool is_stored(const Argument& array) { return as_stored_array(array.get()) != nullptr; }
bool is_plain(const Argument& array) {
  return is_stored(array) && holds_floats(as_stored_array(array.get()));
}

}  // namespace

void define_dispatcher(PyObject* module) {
  const ternaryfunc call = [](PyObject* self, PyObject* args, PyObject* kwargs) {
    return for_python([&] { return dispatch(self, args, kwargs); });
  };
  std::array<PyType_Slot, 2> slots{{{Py_tp_call, reinterpret_cast<void*>(call)}, {0, nullptr}}};
  PyType_Spec spec{"volute._native.Dispatcher", sizeof(PyObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots.data()};
  check_status(PyModule_AddObjectRef(module, "Dispatcher", owned(PyType_FromSpec(&spec)).get()));
  check_status(PyModule_AddIntConstant(module, "fewest_threaded_values", fewest_threaded_values));
  define<call_among>(module, "call_among");
  define<is_plain>(module, "is_plain");
  define<is_stored>(module, "is_stored");
}

}  // namespace volute::python
