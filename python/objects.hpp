// Python's objects as C++ values, and C++ functions as Python's.
//
// This uses only the limited API of Python 3.10, so that one binary serves all later versions.
// pybind11 has no such mode, and nanobind has it only from 3.12 on, or with a second package.
#pragma once

#include <Python.h>

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

namespace volute::python {

/// Python's error indicator is set.
struct PythonError : std::exception {};

/// Sets the error indicator for the exception that is being handled.
void set_error_indicator() noexcept;

/// `volute.Unavailable`.
PyObject* unavailable_type();

/// When the interpreter ends, it unwinds its daemon threads, which then lack the GIL.
struct Release {
  void operator()(PyObject* object) const {
    if (Py_IsInitialized() != 0) Py_DECREF(object);
  }
};

/// A strong reference.
using Object = std::unique_ptr<PyObject, Release>;

/// For the results of Python's own functions.
template <class T>
T* checked(T* result) {
  return result != nullptr ? result : throw PythonError();
}
inline void check_status(Py_ssize_t status) {
  if (status < 0) throw PythonError();
}
inline Object owned(PyObject* result) { return Object(checked(result)); }
inline Object borrowed(PyObject* result) { return Object(Py_NewRef(checked(result))); }
inline Object none() { return borrowed(Py_None); }

/// The capsules for values of a type have this name.
template <class T>
const char* capsule_name() {
  return typeid(T).name();
}

template <class T>
Object capsule_of(T value) {
  auto copy = std::make_unique<T>(std::move(value));
  Object capsule = owned(PyCapsule_New(copy.get(), capsule_name<T>(), [](PyObject* self) {
    delete static_cast<T*>(PyCapsule_GetPointer(self, capsule_name<T>()));
  }));
  static_cast<void>(copy.release());
  return capsule;
}

template <class T>
const T& value_in(PyObject* capsule) {
  return *static_cast<const T*>(checked(PyCapsule_GetPointer(capsule, capsule_name<T>())));
}

inline Object to_python(Object object) { return object; }
inline Object to_python(bool value) { return owned(PyBool_FromLong(value ? 1 : 0)); }
inline Object to_python(std::size_t value) { return owned(PyLong_FromSize_t(value)); }
/// An excerpt of a user's text may end inside a character.
inline Object to_python(std::string_view text) {
  return owned(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

template <class T, class Convert>
Object tuple_of(const std::vector<T>& values, Convert convert) {
  Object tuple = owned(PyTuple_New(std::ssize(values)));
  for (Py_ssize_t i = 0; i < std::ssize(values); ++i)
    check_status(PyTuple_SetItem(tuple.get(), i, to_python(convert(values[i])).release()));
  return tuple;
}

inline Object to_python(const std::vector<std::size_t>& numbers) {
  return tuple_of(numbers, std::identity());
}

/// A `types.SimpleNamespace`, whose attributes are set in a chain.
class Record {
 public:
  Record();

  template <class T>
  Record&& with(const char* name, T&& value) && {
    check_status(
        PyObject_SetAttrString(object_.get(), name, to_python(std::forward<T>(value)).get()));
    return std::move(*this);
  }

  friend Object to_python(Record record) { return std::move(record.object_); }

 private:
  Object object_;
};

/// An argument from Python.
class Argument {
 public:
  explicit Argument(PyObject* object) : object_(borrowed(object)) {}

  [[nodiscard]] PyObject* get() const { return object_.get(); }
  [[nodiscard]] Argument attribute(const char* name) const;
  [[nodiscard]] Py_ssize_t integer() const;
  [[nodiscard]] std::string text() const;
  /// Of anything iterable.
  [[nodiscard]] std::vector<Argument> items() const;
  [[nodiscard]] std::vector<Py_ssize_t> integers() const;
  /// Of a dict of texts.
  [[nodiscard]] std::map<std::string, std::string> texts() const;
  /// Of a record whose attribute `handle` is a capsule.
  template <class T>
  [[nodiscard]] T handle() const {
    return value_in<T>(attribute("handle").get());
  }

 private:
  Object object_;
};

/// Gives Python the result of `body`, or its exception. The unwinding of a daemon thread at the
/// interpreter's end is no exception of that kind, and passes.
template <class Body>
PyObject* for_python(Body body) {
  try {
    return to_python(body()).release();
  } catch (const std::exception&) {
    set_error_indicator();
    return nullptr;
  }
}

template <auto function, std::size_t... i>
Object call_with(PyObject* const* args, Py_ssize_t count, std::index_sequence<i...>) {
  if (count == sizeof...(i)) return to_python(function(Argument(args[i])...));
  PyErr_BadArgument();
  throw PythonError();
}

template <class Result, class... Arguments>
constexpr auto parameters_of(Result (*)(Arguments...)) {
  return std::index_sequence_for<Arguments...>();
}

/// Adds a function of positional `Argument`s to the module.
template <auto function>
void define(PyObject* module, const char* name) {
  const auto call = +[](PyObject*, PyObject* const* args, Py_ssize_t count) {
    return for_python([&] { return call_with<function>(args, count, parameters_of(function)); });
  };
  static PyMethodDef method{name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call)),
                            METH_FASTCALL, nullptr};
  check_status(PyModule_AddObjectRef(module, name, owned(PyCFunction_New(&method, module)).get()));
}

}  // namespace volute::python
