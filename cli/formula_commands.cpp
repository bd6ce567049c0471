#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <iterator>
#include <limits>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "formula/error.hpp"
#include "formula/reference/compare.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/text/number_list.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "formula/text/read_file.hpp"
#include "formula/text/syntax.hpp"
#include "runtime/files.hpp"

namespace volute::cli {
namespace {

std::vector<Complex> read_input(const Formula& formula, const std::string& file) {
  return parse_input(
      file == "-" ? std::string(std::istreambuf_iterator<char>(std::cin), {}) : read_file(file),
      formula);
}

}  // namespace

std::string text_of_argument(const std::string& argument) {
  return argument.starts_with('@') ? read_file(argument.substr(1), syntax::max_text_bytes)
                                   : argument;
}

std::vector<Formula> formulas_of(const Request& request, Size most_values) {
  std::vector<Formula> formulas;
  formulas.reserve(request.formulas.size());
  for (const std::string& argument : request.formulas)
    formulas.push_back(parse_formula(text_of_argument(argument), most_values));
  return formulas;
}

ExitStatus apply(const Request& request) {
  const Formula formula = formulas_of(request).front();
  return apply_to(formula, read_input(formula, request.numbers_file), request.json);
}

ExitStatus apply_to(const Formula& formula, const std::vector<Complex>& x, bool json) {
  require_constant(formula);
  Domain input = formula.shape().input;
  if (std::ranges::any_of(x, [](const Complex& value) { return value.imag() != 0; })) {
    if (formula.linearity() == Linearity::OverReals && input == Domain::Real) {
      throw BadInput(
          fmt::format("{} takes real values, but complex ones were given", brief(formula)),
          formula.shape().has_map
              ? "leave out the imaginary parts, or write a Map's argument as in complex x -> abs(x)"
              : "leave out the imaginary parts");
    }
    input = Domain::Complex;
  }

  const std::vector<Complex> y = evaluate_without_noise(formula, x);
  const auto overflows = [](const Complex& value) {
    return !(std::max(abs(value.real()), abs(value.imag())) <= std::numeric_limits<double>::max());
  };
  if (!formula.shape().has_map && std::ranges::any_of(y, overflows))
    throw BadInput("the result is too large for a double", "scale the formula or the numbers down");
  const Domain output = formula.output_for(input);
  if (json) {
    nlohmann::ordered_json values = nlohmann::ordered_json::array();
    for (const Complex& value : y) {
      const auto re = static_cast<double>(value.real()), im = static_cast<double>(value.imag());
      values.push_back(output == Domain::Real ? nlohmann::ordered_json(re)
                                              : nlohmann::ordered_json{re, im});
    }
    fmt::print("{}\n",
               nlohmann::ordered_json{{"formula", to_string(formula)}, {"values", values}}.dump());
    return ExitStatus::Done;
  }
  for (const Complex& value : y) fmt::print("{}\n", number_text(value, output));
  return ExitStatus::Done;
}

ExitStatus equal(const Request& request) {
  const std::vector<Formula> formulas = formulas_of(request);
  const std::optional<std::string> difference = find_difference(formulas[0], formulas[1]);
  if (request.json) {
    nlohmann::ordered_json report{{"equal", !difference}};
    if (difference) report["difference"] = *difference;
    fmt::print("{}\n", report.dump());
  } else {
    fmt::print("{}\n", difference ? "not equal: " + *difference : "equal");
  }
  return difference ? ExitStatus::ComparisonFailed : ExitStatus::Done;
}

}  // namespace volute::cli
