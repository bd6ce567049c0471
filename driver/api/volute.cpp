#include "driver/api/volute.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <mutex>

#include "driver/api/requests.hpp"
#include "driver/choose.hpp"
#include "driver/generate.hpp"
#include "driver/settings.hpp"
#include "formula/reference/matrix.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/text/notation.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "runtime/background.hpp"
#include "runtime/loader.hpp"
#include "runtime/toolchain/spread.hpp"

namespace volute {

struct ParsedFormula::State {
  /// Its text, or its key if it names files.
  std::string source;
  Formula formula;
  std::map<std::string, std::vector<Size>> diagonal_shapes;
};

struct CompiledFunction::State {
  Implementation implementation;
  Arrays arrays;
  Loader loader;
  Callable callable;
  void* function = callable.entry_point<void>();
  mutable std::once_flag is_written{};
  mutable GeneratedFiles files{};
};

namespace {

Options options_from(const Settings& settings) {
  std::vector<Setting> named;
  for (const auto& [name, value] : settings) named.push_back({&find_option(name), value});
  return with_settings({}, named);
}

GeneratedFiles files_from(const Sources& sources, const std::string& ruletrees,
                          const OperationCount& ops, const Specification& specification) {
  return {sources.name,
          sources.header,
          sources.source,
          sources.ending,
          ruletrees,
          static_cast<std::size_t>(ops.add),
          static_cast<std::size_t>(ops.mul),
          static_cast<std::size_t>(ops.fma),
          specification.layout.shift.value_or(Shift{}).bits};
}

/// What the machine lacks is found before any long work, but what is wrong with a request comes
/// first.
Loader loader_for(const Formula& formula, const Options& options) try {
  return {options.route, target_on_host(options)};
} catch (const Unavailable&) {
  check_request(formula, options);
  throw;
}

/// An instruction stands for its machine code too, and for its part of the loop form.
Size bytes_held_by(const Function& function) {
  Size bytes = function.table_bytes() + function.work_bytes();
  for (const Code* code : function.codes()) {
    for (const Routine& routine : code->routines)
      bytes += 4 * count_of(routine.body.instructions) * Size{sizeof(Instruction)};
  }
  return bytes;
}

/// Different requests have different texts.
std::string text_of_request(const ParsedFormula& formula, const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings) {
    for (const std::string* part : {&name, &value})
      (text += std::to_string(part->size()) += ':') += *part;
  }
  return (text += ';') += formula.state().source;
}

SharedCode new_code(const ParsedFormula& formula, const Settings& settings,
                    const std::function<void()>& checkpoint) {
  Options options = options_from(settings);
  if (options.target != Backend::Cpu)
    throw BadInput("compile() is for the processor",
                   "use generate() for CUDA or MPI, and build its files with nvcc or mpicc");
  options.route = Route::MachineCode;
  options.checkpoint = {checkpoint};
  const Loader loader = loader_for(formula.state().formula, options);
  Implementation implementation = implement_function(formula.state().formula, options);
  const Function& function = implementation.function;
  const Callable callable = loader.load(function, checkpoint);
  if (callable.init() != 0) throw std::bad_alloc();
  const Arrays arrays = function.specification.arrays();
  const Size bytes = bytes_held_by(function);
  SharedCode code(new CompiledFunction::State{std::move(implementation), arrays, loader, callable});
  if (!options.wisdom && !options.profile && !options.rules)
    remember_code(text_of_request(formula, settings), code, bytes);
  return code;
}

struct ArrayParameter {
  std::string_view name;
  ScalarType type;
  std::size_t reals;
};

ArrayParameter parameter_of(const Arrays& arrays, Precision precision, Size number) {
  const Size inputs = arrays.in.arrays();
  const auto side = [&](std::string_view name, const ArrayMap& map, Size array) {
    return ArrayParameter{name, map.type.value_or(precision),
                          static_cast<std::size_t>(map.of_array(array).length)};
  };
  if (number < inputs) return side(inputs > 1 ? "an input" : "the input", arrays.in, number);
  if (number == inputs) return side("the output", arrays.out, 0);
  const NamedDiagonal& diagonal = arrays.diagonals[number - inputs - 1];
  return {diagonal.name, precision, static_cast<std::size_t>(diagonal.reals())};
}

/// A tensor product takes and gives vectors, unless it is a shift in several dimensions.
std::vector<std::size_t> shape_at(const Formula& formula, End end) {
  const Formula factor = factor_at(formula, end);
  const Extents all = extents_of(factor);
  const PerDimension extents(end == End::Input ? all.in : all.out);
  if (factor.is<spl::Tensor>() &&
      !std::ranges::all_of(factor.operands(), &Formula::is<spl::Rotation>))
    return {static_cast<std::size_t>(extents.product())};
  return {extents.begin(), extents.end()};
}

}  // namespace

std::string ParsedFormula::text() const {
  std::string text = to_string(state_->formula);
  for (const NamedDiagonal& each : run_time_diagonals(state_->formula)) {
    const std::string flat = to_string(each),
                      shaped = fmt::format("{}[{}]", flat.substr(0, flat.find('[')),
                                           fmt::join(state_->diagonal_shapes.at(each.name), ", "));
    for (std::size_t at = 0; (at = text.find(flat, at)) != std::string::npos; at += shaped.size())
      text.replace(at, flat.size(), shaped);
  }
  return text;
}

std::string ParsedFormula::key() const { return key_of(state_->formula); }
std::size_t ParsedFormula::rows() const { return state_->formula.rows(); }
std::size_t ParsedFormula::cols() const { return state_->formula.cols(); }
bool ParsedFormula::takes_complex() const {
  return state_->formula.shape().input == Domain::Complex;
}
bool ParsedFormula::gives_complex() const {
  return state_->formula.shape().output == Domain::Complex;
}

bool ParsedFormula::is_real_matrix() const {
  return state_->formula.linearity() == Linearity::RealMatrix;
}
std::vector<std::size_t> ParsedFormula::input_shape() const {
  return shape_at(state_->formula, End::Input);
}
std::vector<std::size_t> ParsedFormula::output_shape() const {
  return shape_at(state_->formula, End::Output);
}
std::string ParsedFormula::latex() const { return latex_text(state_->formula); }

std::vector<RunTimeDiagonal> ParsedFormula::diagonals() const {
  std::vector<RunTimeDiagonal> all;
  for (const NamedDiagonal& each : run_time_diagonals(state_->formula)) {
    const std::vector<Size>& shape = state_->diagonal_shapes.at(each.name);
    all.push_back({each.name,
                   static_cast<std::size_t>(each.length),
                   each.domain == Domain::Complex,
                   {shape.begin(), shape.end()}});
  }
  return all;
}

MatrixEntries ParsedFormula::matrix() const {
  const DenseMatrix dense(state_->formula);
  return {static_cast<std::size_t>(dense.rows), static_cast<std::size_t>(dense.cols),
          std::vector<std::complex<double>>(dense.entries.begin(), dense.entries.end())};
}

std::size_t CompiledFunction::in_length(std::size_t input) const {
  const ArrayMap& map = state_->arrays.in;
  return (map.inputs.empty() ? map : map.inputs.at(input)).length;
}
std::size_t CompiledFunction::out_length() const { return state_->arrays.out.length; }
std::size_t CompiledFunction::code_bytes() const {
  return bytes_held_by(state_->implementation.function) - work_bytes();
}
std::size_t CompiledFunction::work_bytes() const {
  return state_->implementation.function.work_bytes();
}
const std::string& CompiledFunction::ruletree() const { return state_->implementation.ruletrees; }

const GeneratedFiles& CompiledFunction::files(const std::function<void()>& checkpoint) const {
  run_in_background(checkpoint, [state = state_](const std::function<void()>&) {
    std::call_once(state->is_written, [&] {
      const Implementation& made = state->implementation;
      state->files = files_from(emit_c(made.function), made.ruletrees,
                                count_operations(made.function.variants[made.own].code),
                                made.function.specification);
    });
  });
  return state_->files;
}

std::string CompiledFunction::assembly(const std::function<void()>& checkpoint) const {
  return result_from_background(checkpoint, [state = state_](const std::function<void()>& own) {
    return state->loader.assembly_of(state->implementation.function, own);
  });
}

void* CompiledFunction::symbol(std::string_view ending) const {
  if (!ending.empty() && ending != "_init" && ending != "_work" &&
      (ending != "_many" || !state_->implementation.function.has_many()))
    throw BadInput(fmt::format("the function has no entry point '{:.60}'", ending),
                   "the endings are _init, _work, and with the option many also _many");
  return state_->callable.entry_point<void>(ending);
}

void CompiledFunction::call(std::initializer_list<Extent> arrays) const {
  const Arrays& expected = state_->arrays;
  if (expected.in.split || expected.out.split)
    throw BadInput("a split function takes more than two arrays", "call it through address()");
  const auto inputs = static_cast<std::size_t>(expected.in.arrays());
  if (arrays.size() != inputs + 1 + expected.diagonals.size())
    throw BadInput(
        fmt::format("the function takes {}an output and {} run-time diagonals, and got {} arrays",
                    inputs > 1 ? fmt::format("{} inputs, ", inputs) : "an input, ",
                    expected.diagonals.size(), arrays.size()),
        "pass the diagonals after the output, in the order in which the formula names them");
  const Precision precision = state_->implementation.function.code().target.precision;
  const auto out = reinterpret_cast<std::uintptr_t>(std::data(arrays)[inputs].data);
  const std::uintptr_t out_end =
      out + out_length() * bytes_of(expected.out.type.value_or(precision));
  std::array<void*, max_inputs + 1 + max_run_time_diagonals> pointers{};
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const Extent& array = std::data(arrays)[i];
    const auto [name, type, needed] = parameter_of(expected, precision, static_cast<Size>(i));
    if (array.type != c_name_of(type))
      throw BadInput(
          fmt::format("the function is for {}, and {} is not", name_of(type), name),
          "the option precision gives the type of all arrays, unless in-type or out-type does");
    if (array.reals < needed)
      throw BadInput(
          fmt::format("{} has {} reals, and the function needs {}", name, array.reals, needed),
          "a complex value counts as two reals");
    if (i == inputs && !array.is_writable)
      throw BadInput("the output is constant", "pass it after the input");
    const auto start = reinterpret_cast<std::uintptr_t>(array.data);
    const bool in_place = i == 0 && expected.in_place;
    if (in_place ? start != out
                 : i != inputs && start < out_end && out < start + needed * bytes_of(type))
      throw BadInput(in_place ? "the function is in place, and got two arrays"
                              : fmt::format("{} and the output overlap", name),
                     "pass one array as input and output if the option in-place is true, and "
                     "separate ones otherwise");
    pointers.at(i) = const_cast<void*>(array.data);
  }
  const auto run = [&](auto... each) {
    return reinterpret_cast<int (*)(decltype(each)...)>(state_->function)(each...);
  };
  if (spread(std::span(pointers).first(arrays.size()), run) != 0) throw std::bad_alloc();
}

ParsedFormula parse(std::string_view text) {
  FormulaFiles files;
  ParsedFormula::State state{std::string(text), parse_formula(text, files), {}};
  if (!files.read.empty()) state.source = key_of(state.formula);
  if (!state.formula.shape().constant) state.diagonal_shapes = declared_shapes(text);
  return ParsedFormula(std::make_shared<const ParsedFormula::State>(std::move(state)));
}

std::string isa_on_host(const Settings& settings) {
  const Target target = target_on_host(options_from(settings));
  require_host_support(target);
  return std::string(target.isa->name);
}

void check(const ParsedFormula& formula, const Settings& settings) {
  check_request(formula.state().formula, options_from(settings));
}

GeneratedFiles generate(const ParsedFormula& formula, const Settings& settings,
                        const std::function<void()>& checkpoint) {
  return result_from_background(checkpoint, [formula, settings](const std::function<void()>& own) {
    Options options = options_from(settings);
    options.checkpoint = {own};
    const Generated generated = generate(formula.state().formula, options);
    return files_from(generated.sources, generated.ruletrees, generated.operations,
                      generated.specification);
  });
}

std::optional<CompiledFunction> find_compiled(const ParsedFormula& formula,
                                              const Settings& settings) {
  SharedCode code = recall_code(text_of_request(formula, settings));
  return code ? std::optional(CompiledFunction(std::move(code))) : std::nullopt;
}

CompiledFunction compile(const ParsedFormula& formula, const Settings& settings,
                         const std::function<void()>& checkpoint) {
  if (std::optional<CompiledFunction> known = find_compiled(formula, settings)) return *known;
  return CompiledFunction(
      result_from_background(checkpoint, [formula, settings](const std::function<void()>& own) {
        return new_code(formula, settings, own);
      }));
}

}  // namespace volute
