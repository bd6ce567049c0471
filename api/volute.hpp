// Volute as a C++20 library: parse a formula, generate its sources, or compile it and call it.
//
// Everything here throws volute::BadInput for a request that is not valid, and volute::Unavailable
// if the machine lacks something. Any number of threads may use it at once.
#pragma once

#include <complex>
#include <cstddef>
#include <iterator>
#include <map>
#include <memory>
#include <string>
#include <string_view>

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
};

class ParsedFormula {
 public:
  /// The canonical spelling.
  [[nodiscard]] std::string text() const;
  /// The values of its result and of its argument, a complex one counting once.
  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] std::size_t cols() const;
  [[nodiscard]] bool takes_complex() const;
  [[nodiscard]] bool gives_complex() const;

  struct State;
  explicit ParsedFormula(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  [[nodiscard]] const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

/// Machine code, which stays loaded for as long as a copy of this exists.
class CompiledFunction {
 public:
  /// Takes contiguous containers, spans or arrays of reals or of std::complex values. It checks
  /// their precision and their lengths.
  template <class In, class Out>
  void operator()(const In& in, Out&& out) const {
    call(std::data(in), extent_of(std::data(in), std::size(in)), std::data(out),
         extent_of(std::data(out), std::size(out)));
  }

  /// The reals at each input pointer and at each output pointer.
  [[nodiscard]] std::size_t in_length() const;
  [[nodiscard]] std::size_t out_length() const;
  /// The C function itself, such as address<int(const float*, float*)>(), or with an ending like
  /// "_work" another entry point of its header.
  template <class Signature>
  [[nodiscard]] Signature* address(std::string_view ending = "") const {
    return reinterpret_cast<Signature*>(symbol(ending));
  }
  [[nodiscard]] const GeneratedFiles& files() const;

  struct State;
  explicit CompiledFunction(std::shared_ptr<const State> state) : state_(std::move(state)) {}

 private:
  struct Extent {
    std::size_t reals;
    std::size_t bytes_of_real;
  };
  static Extent extent_of(const float* /*data*/, std::size_t count) {
    return {count, sizeof(float)};
  }
  static Extent extent_of(const double* /*data*/, std::size_t count) {
    return {count, sizeof(double)};
  }
  template <class Real>
  static Extent extent_of(const std::complex<Real>* /*data*/, std::size_t count) {
    return {2 * count, sizeof(Real)};
  }

  void call(const void* in, Extent in_extent, void* out, Extent out_extent) const;
  [[nodiscard]] void* symbol(std::string_view ending) const;

  std::shared_ptr<const State> state_;
};

ParsedFormula parse(std::string_view text);

/// Without a timed search, this needs no compiler.
GeneratedFiles generate(const ParsedFormula& formula, const Settings& settings = {});

/// Generates code for this processor, builds it with the C compiler, and loads it.
CompiledFunction compile(const ParsedFormula& formula, const Settings& settings = {});

}  // namespace volute
