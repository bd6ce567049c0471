// volute._native: the public C++ library, for the package's own modules. volute/_native.pyi has its
// types.
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "driver/api/volute.hpp"
#include "python/dispatcher.hpp"
#include "python/unlocked.hpp"

namespace volute::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

/// An excerpt may end inside a character.
void set_error(PyObject* type, const Error& error) {
  constexpr std::string_view opening = "error: ";
  const std::string report = error.report();
  const std::string_view text =
      std::string_view(report).substr(opening.size(), report.size() - opening.size() - 1);
  const nb::object message =
      nb::steal(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
  if (message.is_valid()) PyErr_SetObject(type, message.ptr());
}

void define_errors(nb::module_& module) {
  PyObject* const unavailable = PyErr_NewExceptionWithDoc(
      "volute.Unavailable", "The request is valid, but this machine lacks something.",
      PyExc_RuntimeError, nullptr);
  module.attr("Unavailable") = nb::handle(unavailable);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const BadInput& error) {
          set_error(PyExc_ValueError, error);
        } catch (const Unavailable& error) {
          set_error(static_cast<PyObject*>(type), error);
        }
      },
      unavailable);
}

/// Runs long work without the GIL, and with a checkpoint at which Ctrl-C takes effect.
template <class Work>
auto interruptibly(Work work) {
  const Unlocked unlocked;
  return work([&] { unlocked.check_signals(); });
}

void define_generator(nb::module_& module) {
  nb::class_<RunTimeDiagonal>(module, "RunTimeDiagonal")
      .def_ro("name", &RunTimeDiagonal::name)
      .def_ro("length", &RunTimeDiagonal::length)
      .def_ro("shape", &RunTimeDiagonal::shape)
      .def_ro("is_complex", &RunTimeDiagonal::is_complex);
  nb::class_<MatrixEntries>(module, "MatrixEntries")
      .def_ro("rows", &MatrixEntries::rows)
      .def_ro("cols", &MatrixEntries::cols)
      .def_prop_ro("values", [](const MatrixEntries& matrix) {
        return nb::bytes(matrix.values.data(), matrix.values.size() * sizeof(std::complex<double>));
      });
  nb::class_<ParsedFormula>(module, "ParsedFormula")
      .def_prop_ro("text", &ParsedFormula::text)
      .def_prop_ro("rows", &ParsedFormula::rows)
      .def_prop_ro("cols", &ParsedFormula::cols)
      .def_prop_ro("takes_complex", &ParsedFormula::takes_complex)
      .def_prop_ro("gives_complex", &ParsedFormula::gives_complex)
      .def_prop_ro("is_real_matrix", &ParsedFormula::is_real_matrix)
      .def_prop_ro("input_shape", &ParsedFormula::input_shape)
      .def_prop_ro("output_shape", &ParsedFormula::output_shape)
      .def_prop_ro("diagonals", &ParsedFormula::diagonals)
      .def_prop_ro("latex", &ParsedFormula::latex)
      .def("matrix", &ParsedFormula::matrix, nb::call_guard<Unlocked>());
  nb::class_<GeneratedFiles>(module, "GeneratedFiles")
      .def_ro("name", &GeneratedFiles::name)
      .def_ro("header", &GeneratedFiles::header)
      .def_ro("source", &GeneratedFiles::source)
      .def_ro("ruletree", &GeneratedFiles::ruletree)
      .def_ro("additions", &GeneratedFiles::additions)
      .def_ro("multiplications", &GeneratedFiles::multiplications)
      .def_ro("multiply_adds", &GeneratedFiles::multiply_adds);
  module.def("parse", &parse);
  module.def("check", &check);
  nb::class_<CompiledFunction>(module, "CompiledFunction")
      .def_prop_ro("address",
                   [](const CompiledFunction& code) {
                     return reinterpret_cast<std::uintptr_t>(code.address<void>());
                   })
      .def_prop_ro("ruletree", &CompiledFunction::ruletree)
      .def("files",
           [](const CompiledFunction& code) {
             return interruptibly([&](const auto& checkpoint) { return code.files(checkpoint); });
           })
      .def("assembly", [](const CompiledFunction& code) {
        return interruptibly([&](const auto& checkpoint) { return code.assembly(checkpoint); });
      });
  module.def("compile", [](const ParsedFormula& formula, const Settings& settings) {
    return interruptibly(
        [&](const auto& checkpoint) { return compile(formula, settings, checkpoint); });
  });
  module.def("find_compiled", &find_compiled);
  module.def("isa_on_host", &isa_on_host);
}

void define_dispatcher(nb::module_& module) {
  nb::class_<Dispatcher>(module, "Dispatcher")
      .def("__init__",
           [](Dispatcher* self, const std::vector<std::pair<Shape, Shape>>& shapes,
              const std::vector<std::pair<std::string, Shape>>& diagonals) {
             std::vector<Form> forms;
             forms.reserve(shapes.size());
             for (const auto& [input, output] : shapes) forms.push_back({input, output});
             new (self) Dispatcher(std::move(forms), diagonals);
           })
      .def("_add",
           [](Dispatcher& self, const CompiledFunction& code, std::vector<int> types,
              std::pair<Py_ssize_t, Py_ssize_t> sizes, bool prefetches) {
             self.add({code, code.address<void>(), std::move(types), sizes, prefetches});
           })
      .def(
          "_run",
          [](const Dispatcher& self, nb::handle x, nb::handle out, const nb::dict& diagonals) {
            return self.run(x, out, diagonals);
          },
          "x"_a.none(), "out"_a.none(), "diagonals"_a);
}

}  // namespace
}  // namespace volute::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  // Compiled transforms are often globals, which the interpreter need not free when it ends.
  nanobind::set_leak_warnings(false);
  volute::python::import_numpy();
  module.attr("version") = VOLUTE_VERSION;
  volute::python::define_errors(module);
  volute::python::define_generator(module);
  volute::python::define_dispatcher(module);
}
