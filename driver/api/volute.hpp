// Volute as a C++20 library: parse a formula, generate its sources, or compile it and call it.
//
// Everything here throws volute::BadInput for a request that is not valid, and volute::Unavailable
// if the machine lacks something. Any number of threads may use it at once.
//
// Long work takes a checkpoint, which the caller's thread calls every 10 ms while other threads
// work. If it throws, the call ends at once with that exception, and the work at the end of its
// step.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "formula/error.hpp"

namespace volute {

/// The options of the command line without their dashes, such as
/// {{"precision", "f32"}, {"in-place", "true"}}.
using Settings = std::map<std::string, std::string>;

struct GeneratedFiles {
  /// That of the function, and the stem of its files.
  std::string name;
  std::string header;
  /// Empty for an inline function. The ending is `.c` or `.cu`.
  std::string source;
  std::string source_ending;
  /// As the option `ruletree` takes it.
  std::string ruletree;
  /// The real operations of one call.
  std::size_t additions = 0;
  std::size_t multiplications = 0;
  std::size_t multiply_adds = 0;
  /// In fixed point, the output is the result times 2^-shift.
  int shift = 0;
};

/// A parameter of the function, as in Diag(real w[400]).
struct RunTimeDiagonal {
  std::string name;
  std::size_t length = 0;
  bool is_complex = false;
  /// The sizes that it was declared with, which are those of a row-major array.
  std::vector<std::size_t> shape{};
};

struct MatrixEntries {
  std::size_t rows = 0;
  std::size_t cols = 0;
  /// By rows.
  std::vector<std::complex<double>> values;
};

class ParsedFormula {
 public:
  /// The canonical spelling, with run-time diagonals in the shapes that they were declared with.
  [[nodiscard]] std::string text() const;
  /// A text that differs for different formulas, even where a file has changed under its name.
  [[nodiscard]] std::string key() const;
  /// The values of its result and of its argument, a complex one counting once.
  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] std::size_t cols() const;
  [[nodiscard]] bool takes_complex() const;
  [[nodiscard]] bool gives_complex() const;
  /// Whether it is a real matrix, which could act on complex data too.
  [[nodiscard]] bool is_real_matrix() const;
  /// The values as a row-major array, which has several dimensions next to a transform that has.
  [[nodiscard]] std::vector<std::size_t> input_shape() const;
  [[nodiscard]] std::vector<std::size_t> output_shape() const;
  /// In the order of the function's parameters.
  [[nodiscard]] std::vector<RunTimeDiagonal> diagonals() const;
  [[nodiscard]] std::string latex() const;
  /// For a map that takes complex values and is linear over the reals only, that of RC(formula).
  [[nodiscard]] MatrixEntries matrix() const;

  struct State;
  explicit ParsedFormula(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  [[nodiscard]] const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

/// Machine code with its tables, which stay for as long as a copy of this exists.
class CompiledFunction {
 public:
  /// Takes contiguous containers, spans or arrays of reals or of std::complex values: the input or
  /// inputs, the output, and then any run-time diagonals. It checks their types and their lengths.
  template <class... Arrays>
  void operator()(Arrays&&... arrays) const {
    call({extent_of(std::data(arrays), std::size(arrays))...});
  }

  /// The reals at each pointer of an input, and at each output pointer.
  [[nodiscard]] std::size_t in_length(std::size_t input = 0) const;
  [[nodiscard]] std::size_t out_length() const;
  /// About the memory of its code and its tables.
  [[nodiscard]] std::size_t code_bytes() const;
  /// The scratch of a call. The function keeps it for the next; its entry point "_work" takes
  /// yours.
  [[nodiscard]] std::size_t work_bytes() const;
  /// The C function itself, such as address<int(const float*, float*)>(), or with an ending like
  /// "_work" another entry point of its header.
  template <class Signature>
  [[nodiscard]] Signature* address(std::string_view ending = "") const {
    return reinterpret_cast<Signature*>(symbol(ending));
  }
  /// As the option `ruletree` takes it.
  [[nodiscard]] const std::string& ruletree() const;
  /// The same function as C, which is written when it is first asked for.
  [[nodiscard]] const GeneratedFiles& files(const std::function<void()>& checkpoint = {}) const;
  /// The instructions that run, as text.
  [[nodiscard]] std::string assembly(const std::function<void()>& checkpoint = {}) const;

  struct State;
  explicit CompiledFunction(std::shared_ptr<const State> state) : state_(std::move(state)) {}

 private:
  struct Extent {
    const void* data;
    std::size_t reals;
    /// As C names it.
    std::string_view type;
    bool is_writable;
  };
  static std::string_view type_of(const double* /*data*/) { return "double"; }
  static std::string_view type_of(const float* /*data*/) { return "float"; }
  static std::string_view type_of(const std::uint16_t* /*data*/) { return "uint16_t"; }
  static std::string_view type_of(const std::uint8_t* /*data*/) { return "uint8_t"; }
  static std::string_view type_of(const std::int8_t* /*data*/) { return "int8_t"; }
  static std::string_view type_of(const std::int16_t* /*data*/) { return "int16_t"; }
  static std::string_view type_of(const std::int32_t* /*data*/) { return "int32_t"; }
  template <class Value>
  static Extent extent_of(Value* data, std::size_t count) {
    if constexpr (std::is_arithmetic_v<Value>) {
      return {data, count, type_of(data), !std::is_const_v<Value>};
    } else {
      const typename Value::value_type part{};
      return {data, 2 * count, type_of(&part), !std::is_const_v<Value>};
    }
  }

  void call(std::initializer_list<Extent> arrays) const;
  [[nodiscard]] void* symbol(std::string_view ending) const;

  std::shared_ptr<const State> state_;
};

ParsedFormula parse(std::string_view text);

/// What the option `isa` comes to on this processor. Throws Unavailable if that cannot run it.
std::string isa_on_host(const Settings& settings);

/// Throws what generate() would for most requests that are not valid, but at once.
void check(const ParsedFormula& formula, const Settings& settings);

/// Without a timed search, this needs no compiler.
GeneratedFiles generate(const ParsedFormula& formula, const Settings& settings = {},
                        const std::function<void()>& checkpoint = {});

/// Makes machine code for this processor, and fills its tables. That takes a C compiler only where
/// Volute cannot do it itself. An equal request gets the same code at once while that exists,
/// unless it names a file. Throws std::bad_alloc if memory runs out.
CompiledFunction compile(const ParsedFormula& formula, const Settings& settings = {},
                         const std::function<void()>& checkpoint = {});

/// What compile() would give at once, if anything.
std::optional<CompiledFunction> find_compiled(const ParsedFormula& formula,
                                              const Settings& settings = {});

}  // namespace volute
