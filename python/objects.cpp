#include "python/objects.hpp"

#include "formula/error.hpp"

namespace volute::python {
namespace {

void set_error(PyObject* type, const Error& error) {
  constexpr std::string_view opening = "error: ";
  const std::string report = error.report();
  const std::string_view text =
      std::string_view(report).substr(opening.size(), report.size() - opening.size() - 1);
  PyErr_SetObject(type, to_python(text).get());
}

}  // namespace

PyObject* unavailable_type() {
  static PyObject* const type = checked(PyErr_NewExceptionWithDoc(
      "volute.Unavailable", "The request is valid, but this machine lacks something.",
      PyExc_RuntimeError, nullptr));
  return type;
}

void set_error_indicator() noexcept {
  try {
    try {
      throw;
    } catch (const BadInput& error) {
      set_error(PyExc_ValueError, error);
    } catch (const Unavailable& error) {
      set_error(unavailable_type(), error);
    }
  } catch (const PythonError&) {
    // It is set already.
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

Record::Record()
    : object_(owned(PyObject_CallMethod(owned(PyImport_ImportModule("types")).get(),
                                        "SimpleNamespace", nullptr))) {}

Argument Argument::attribute(const char* name) const {
  return Argument(owned(PyObject_GetAttrString(get(), name)).get());
}

Py_ssize_t Argument::integer() const {
  const Py_ssize_t value = PyNumber_AsSsize_t(get(), PyExc_OverflowError);
  return value == -1 && PyErr_Occurred() != nullptr ? throw PythonError() : value;
}

std::string Argument::text() const {
  const Object bytes = owned(PyUnicode_AsEncodedString(get(), "utf-8", "replace"));
  return {PyBytes_AsString(bytes.get()), static_cast<std::size_t>(PyBytes_Size(bytes.get()))};
}

std::vector<Argument> Argument::items() const {
  const Object tuple = owned(PySequence_Tuple(get()));
  std::vector<Argument> all;
  for (Py_ssize_t i = 0; i < PyTuple_Size(tuple.get()); ++i)
    all.emplace_back(PyTuple_GetItem(tuple.get(), i));
  return all;
}

std::vector<Py_ssize_t> Argument::integers() const {
  std::vector<Py_ssize_t> all;
  for (const Argument& each : items()) all.push_back(each.integer());
  return all;
}

std::map<std::string, std::string> Argument::texts() const {
  std::map<std::string, std::string> all;
  for (const Argument& name : items())
    all[name.text()] = Argument(PyDict_GetItem(get(), name.get())).text();
  return all;
}

}  // namespace volute::python
