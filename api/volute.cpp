#include "api/volute.hpp"

#include <fmt/core.h>

#include "formula/parse.hpp"
#include "formula/print.hpp"
#include "library/generate.hpp"
#include "library/settings.hpp"
#include "runtime/compiler.hpp"

namespace volute {

struct ParsedFormula::State {
  Formula formula;
};

struct CompiledFunction::State {
  GeneratedFiles files;
  Arrays arrays;
  Precision precision;
  bool has_many;
  SharedLibrary library;
  int (*function)(const void*, void*);
};

namespace {

Options options_from(const Settings& settings) {
  std::vector<Setting> named;
  for (const auto& [name, value] : settings) named.push_back({&find_option(name), value});
  return with_settings({}, named);
}

GeneratedFiles files_from(const Generated& generated) {
  const Sources& sources = generated.sources;
  return {sources.name, sources.header, sources.source, sources.ending, generated.ruletrees};
}

}  // namespace

std::string ParsedFormula::text() const { return to_string(state_->formula); }
std::size_t ParsedFormula::rows() const { return state_->formula.rows(); }
std::size_t ParsedFormula::cols() const { return state_->formula.cols(); }
bool ParsedFormula::takes_complex() const {
  return state_->formula.shape().input == Domain::Complex;
}
bool ParsedFormula::gives_complex() const {
  return state_->formula.shape().output == Domain::Complex;
}

std::size_t CompiledFunction::in_length() const { return state_->arrays.in.length; }
std::size_t CompiledFunction::out_length() const { return state_->arrays.out.length; }
const GeneratedFiles& CompiledFunction::files() const { return state_->files; }

void* CompiledFunction::symbol(std::string_view ending) const {
  if (!ending.empty() && ending != "_init" && ending != "_work" &&
      (ending != "_many" || !state_->has_many))
    throw BadInput(fmt::format("the function has no entry point '{:.60}'", ending),
                   "the endings are _init, _work, and with the option many also _many");
  return &state_->library.variable<char>(state_->files.name + std::string(ending));
}

void CompiledFunction::call(const void* in, Extent in_extent, void* out, Extent out_extent) const {
  const Arrays& arrays = state_->arrays;
  const auto real = static_cast<std::size_t>(bytes_of(state_->precision));
  if (arrays.in.split || arrays.out.split)
    throw BadInput("a split function takes more than two arrays", "call it through address()");
  if (in_extent.bytes_of_real != real || out_extent.bytes_of_real != real)
    throw BadInput(
        fmt::format("the function is for {}, and an array is not", name_of(state_->precision)),
        "set the option precision to f32 for floats, and to f64 for doubles");
  if (in_extent.reals < in_length() || out_extent.reals < out_length()) {
    throw BadInput(fmt::format("the arrays have {} and {} reals, and the function needs {} and {}",
                               in_extent.reals, out_extent.reals, in_length(), out_length()),
                   "a complex value counts as two reals");
  }
  const auto from = reinterpret_cast<std::uintptr_t>(in),
             to = reinterpret_cast<std::uintptr_t>(out);
  if (arrays.in_place ? from != to
                      : from < to + out_length() * real && to < from + in_length() * real)
    throw BadInput(arrays.in_place ? "the function is in place, and got two arrays"
                                   : "the input and the output overlap",
                   "pass one array twice if the option in-place is true, and two otherwise");
  if (state_->function(in, out) != 0) throw std::bad_alloc();
}

ParsedFormula parse(std::string_view text) {
  return ParsedFormula(
      std::make_shared<const ParsedFormula::State>(ParsedFormula::State{parse_formula(text)}));
}

GeneratedFiles generate(const ParsedFormula& formula, const Settings& settings) {
  return files_from(generate(formula.state().formula, options_from(settings)));
}

CompiledFunction compile(const ParsedFormula& formula, const Settings& settings) {
  const Options options = options_from(settings);
  if (options.target == Backend::Cuda)
    throw BadInput("compile() is for the processor",
                   "use generate() for CUDA, and build its files with nvcc");
  const Generated generated = generate(formula.state().formula, options);
  require_host_support(generated.target);
  const SharedLibrary library =
      Compiler::find(options.threads).compile(std::span(&generated.sources, 1)).front().library();
  return CompiledFunction(std::make_shared<const CompiledFunction::State>(CompiledFunction::State{
      files_from(generated), generated.specification.arrays(), options.precision, options.many,
      library, library.function<int(const void*, void*)>(generated.sources.name)}));
}

}  // namespace volute
