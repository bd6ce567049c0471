#include "driver/distributed.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "driver/choose.hpp"
#include "driver/generate.hpp"
#include "driver/names.hpp"
#include "driver/variants.hpp"
#include "formula/error.hpp"

namespace volute {
namespace {

std::vector<Options> options_of_kernels(const Distribution& distribution, const std::string& name,
                                        const Options& options) {
  const std::size_t count = distribution.steps.size();
  const std::vector<std::string> ruletrees = items_of_list(options.ruletree.value_or(""), '|');
  if (options.ruletree && ruletrees.size() != count)
    throw BadInput(fmt::format("--ruletree has {} tree{}, and the function has {} kernels",
                               ruletrees.size(), ruletrees.size() == 1 ? "" : "s", count),
                   "give one for each, with | between them, as the command in its header does");
  std::vector<Options> all(count, options);
  for (std::size_t i = 0; i < count; ++i) {
    Options& own = all[i];
    own.target = Backend::Cpu;
    own.spreading = {};
    own.ranks.reset();
    own.threads = 1;
    own.norm = Norm::None;
    own.name = fmt::format("{}_step{}", name, i);
    own.budget_seconds /= static_cast<double>(count);
    if (options.ruletree) own.ruletree = ruletrees[i];
  }
  return all;
}

/// In canonical form, as for a processor.
std::string mpi_command_for(const DistributedImplementation& made, Norm norm) {
  const DistributedFunction& function = made.function;
  const Distribution& distribution = function.distribution;
  const auto given = [](bool condition, const std::string& text) { return condition ? text : ""; };
  return fmt::format(
      "volute gen {} --name {} --precision {} --target mpi --isa {}{}{}{}{}{} --ruletree '{}'",
      formula_argument(function.specification.formula), function.name,
      name_of(function.precision()), made.isas,
      given(function.threads > 1, fmt::format(" --threads {}", function.threads)),
      given(norm != Norm::None, fmt::format(" --norm {}", name_of(norm))),
      given(distribution.decomposition == Decomposition::Pencil, " --decomposition pencil"),
      given(is_transposed(distribution.input()), " --in-transposed"),
      given(is_transposed(distribution.output()), " --out-transposed"), made.ruletrees);
}

}  // namespace

void check_distributed(const Formula& formula, const Options& options) {
  const std::string name = checked_name(formula, options);
  const Distribution distribution = distribution_for(formula, options);
  const std::vector<Options> kernels = options_of_kernels(distribution, name, options);
  for (std::size_t i = 0; i < kernels.size(); ++i)
    check_request(distribution.steps[i].kernel, kernels[i]);
}

DistributedImplementation implement_distributed(const Formula& formula, const Options& options) {
  check_distributed(formula, options);
  DistributedImplementation made{{.name = checked_name(formula, options),
                                  .specification = {formula, options.norm},
                                  .distribution = distribution_for(formula, options),
                                  .threads = options.threads}};
  DistributedFunction& function = made.function;
  std::vector<std::string> ruletrees;
  for (const Options& each : options_of_kernels(function.distribution, function.name, options)) {
    Implementation kernel =
        implement_function(function.distribution.steps[ruletrees.size()].kernel, each);
    kernel.function.is_part = true;
    function.kernels.push_back(std::move(kernel.function));
    ruletrees.push_back(kernel.ruletrees);
    made.own = kernel.own;
    made.isas = kernel.isas;
  }
  made.ruletrees = fmt::format("{}", fmt::join(ruletrees, "|"));
  function.command = mpi_command_for(made, options.norm);
  return made;
}

}  // namespace volute
