// The public C++ library, for Python.
#include <span>

#include "driver/api/volute.hpp"
#include "python/parts.hpp"
#include "python/plan.hpp"
#include "python/unlocked.hpp"

namespace volute::python {
namespace {

/// Runs long work without the GIL, and with a checkpoint at which Ctrl-C takes effect.
template <class Work>
auto interruptibly(Work work) {
  const Unlocked unlocked;
  return work([&] { unlocked.check_signals(); });
}

Record record_of(const CompiledFunction& code) {
  return Record()
      .with("handle", capsule_of(code))
      .with("address", reinterpret_cast<std::size_t>(code.address<void>()))
      .with("bytes", code.code_bytes() + (keeps_scratch(code) ? code.work_bytes() : 0))
      .with("ruletree", code.ruletree());
}

Record parse_text(const Argument& text) {
  const ParsedFormula formula = parse(text.text());
  const auto record_of_diagonal = [](const RunTimeDiagonal& diagonal) {
    return Record()
        .with("name", diagonal.name)
        .with("length", diagonal.length)
        .with("shape", diagonal.shape)
        .with("is_complex", diagonal.is_complex);
  };
  return Record()
      .with("handle", capsule_of(formula))
      .with("text", formula.text())
      .with("key", formula.key())
      .with("rows", formula.rows())
      .with("cols", formula.cols())
      .with("takes_complex", formula.takes_complex())
      .with("gives_complex", formula.gives_complex())
      .with("is_real_matrix", formula.is_real_matrix())
      .with("input_shape", formula.input_shape())
      .with("output_shape", formula.output_shape())
      .with("diagonals", tuple_of(formula.diagonals(), record_of_diagonal));
}

std::string latex_of(const Argument& formula) { return formula.handle<ParsedFormula>().latex(); }

Record matrix_of(const Argument& formula) {
  const MatrixEntries matrix = [parsed = formula.handle<ParsedFormula>()] {
    const Unlocked unlocked;
    return parsed.matrix();
  }();
  const auto bytes = std::as_bytes(std::span(matrix.values));
  return Record()
      .with("rows", matrix.rows)
      .with("cols", matrix.cols)
      .with("values", owned(PyBytes_FromStringAndSize(reinterpret_cast<const char*>(bytes.data()),
                                                      std::ssize(bytes))));
}

std::string isa_for(const Argument& settings) { return isa_on_host(settings.texts()); }

Object check_request(const Argument& formula, const Argument& settings) {
  check(formula.handle<ParsedFormula>(), settings.texts());
  return none();
}

Record compile_request(const Argument& formula, const Argument& settings) {
  return record_of(
      interruptibly([parsed = formula.handle<ParsedFormula>(), texts = settings.texts()](
                        const auto& checkpoint) { return compile(parsed, texts, checkpoint); }));
}

Object find_request(const Argument& formula, const Argument& settings) {
  const auto code = find_compiled(formula.handle<ParsedFormula>(), settings.texts());
  return code ? to_python(record_of(*code)) : none();
}

Record files_of(const Argument& code) {
  const GeneratedFiles files =
      interruptibly([own = code.handle<CompiledFunction>()](const auto& checkpoint) {
        return own.files(checkpoint);
      });
  return Record()
      .with("name", files.name)
      .with("header", files.header)
      .with("source", files.source)
      .with("additions", files.additions)
      .with("multiplications", files.multiplications)
      .with("multiply_adds", files.multiply_adds)
      .with("shift", static_cast<std::size_t>(files.shift));
}

std::string assembly_of(const Argument& code) {
  return interruptibly([own = code.handle<CompiledFunction>()](const auto& checkpoint) {
    return own.assembly(checkpoint);
  });
}

}  // namespace

void define_generator(PyObject* module) {
  define<parse_text>(module, "parse");
  define<latex_of>(module, "latex");
  define<matrix_of>(module, "matrix");
  define<isa_for>(module, "isa_on_host");
  define<check_request>(module, "check");
  define<compile_request>(module, "compile");
  define<find_request>(module, "find_compiled");
  define<files_of>(module, "files");
  define<assembly_of>(module, "assembly");
}

}  // namespace volute::python
