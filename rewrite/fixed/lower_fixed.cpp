#include "rewrite/fixed/lower_fixed.hpp"

#include "formula/spl/constructors.hpp"
#include "rewrite/fixed/cohorts.hpp"
#include "rewrite/fixed/shifts.hpp"
#include "rewrite/fixed/spectra.hpp"
#include "rewrite/lower/fragments.hpp"
#include "rewrite/lower/lower.hpp"
#include "rewrite/lower/merge.hpp"

namespace volute {
namespace {

/// The analysis takes errors to be independent. But each factor of a power has the same biases and
/// the same rounded constants, so up to this share of their squared errors adds up in step.
constexpr double share_in_step = 0.25;

Formula without_powers(const Formula& formula) {
  if (formula.shape().repeats == 1) return formula;
  std::vector<Formula> operands;
  for (const Formula& operand : formula.operands()) operands.push_back(without_powers(operand));
  const auto* power = formula.as<spl::Power>();
  return power != nullptr ? product(std::vector(power->exponent, operands[0]))
                          : with_operands(formula, operands);
}

/// Whether an access and its neighbour are the two parts of one value in every iteration.
bool is_paired(const std::vector<Access>& accesses, std::size_t i) {
  return (i | 1U) < accesses.size() &&
         are_parts_of_one_value(accesses[i / 2 * 2], accesses[i | 1U]);
}

bool works_on_values(const LoopNest& nest) {
  return std::ranges::all_of(nest.body, [](const Operation& operation) {
    const auto* codelet = std::get_if<Codelet>(&operation);
    return codelet == nullptr || (codelet->domain == Domain::Complex &&
                                  codelet->formula.output_for(codelet->domain) == Domain::Complex);
  });
}

bool only_copies(const FixedDag& dag, const LoopNest& nest) {
  for (int i = 0; i < count_of(dag.outputs); ++i) {
    const FixedDag::Node& node = dag.nodes[dag.outputs[i]];
    if (nest.scatter[i] && (node.op != FixedDag::Op::Input || node.a != i)) return false;
  }
  return count_of(dag.outputs) == dag.inputs;
}

class RangeAnalysis {
 public:
  RangeAnalysis(Program& program, Precision precision, const Shift& shift)
      : program_(program),
        precision_(precision),
        shift_(shift),
        cohorts_(cohorts_of(program)),
        known_(cohorts_.readings.size()) {
    known_[Cohorts::input] = {.range = {.bound = 1, .energy = 1, .power = 1}, .reals = 1};
  }

  RoundingError run() {
    std::map<const LoopNest*, RangedDag> dags;
    for (const Stage* stage : stages_of(program_.steps)) {
      for (const LoopNest& nest : stage->nests) dags[&nest] = find_ranges(nest);
    }
    Cohort& output = known_[Cohorts::output];
    output.held.exponent = shift_.bits;
    for (Stage* stage : stages_of(program_.steps)) {
      for (LoopNest& nest : stage->nests) convert(nest, dags.at(&nest), stage->schedule);
    }
    const double unit = std::ldexp(1.0, fraction_bits_of(precision_) - shift_.bits),
                 loudest_noise = std::ldexp(1 / std::sqrt(3.0), -shift_.missing_bits());
    return {std::sqrt(output.held.noise / output.reals) * unit, output.held.worst_error * unit,
            std::sqrt(output.range.power / output.reals) * loudest_noise * unit};
  }

 private:
  /// Bounds hold for all of its reals. The power, the bias and the noise are sums over them, and
  /// the noise has the squares of the biases too.
  struct Cohort {
    ValueRange range{.modulus = 0};
    HeldReal held{};
    double reals = 0;
  };

  RangedDag find_ranges(const LoopNest& nest) {
    const auto& [gather, scatter] = cohorts_.of.at(&nest);
    std::vector<RangedInput> inputs(gather.size());
    for (std::size_t i = 0; i < gather.size(); ++i) {
      if (gather[i] == Cohorts::none) continue;
      const auto& [range, held, reals] = known_[gather[i]];
      inputs[i] = {{range.bound, is_paired(nest.gather, i) ? range.modulus : ValueRange().modulus,
                    range.energy * cohorts_.readings[gather[i]], range.power / reals},
                   held.exponent};
    }
    RangedDag dag = ranged_dag_of(nest, inputs, program_.buffers[Program::input].length, shift_);
    const auto trips = static_cast<double>(nest.trips());
    for (std::size_t i = 0; i < scatter.size(); ++i) {
      if (scatter[i] == Cohorts::none) continue;
      auto& [range, held, reals] = known_[scatter[i]];
      const ValueRange& own = dag.output_ranges[i];
      const int exponent = dag.nodes[dag.outputs[i]].exponent;
      held.exponent = reals == 0 ? exponent : std::max(held.exponent, exponent);
      range = {
          std::max(range.bound, own.bound),
          is_paired(nest.scatter, i) ? std::max(range.modulus, own.modulus) : ValueRange().modulus,
          std::max(range.energy, own.energy), range.power + trips * own.power};
      reals += trips;
    }
    return dag;
  }

  void convert(LoopNest& nest, const RangedDag& ranged, const Schedule& schedule) {
    const auto& [gather, scatter] = cohorts_.of.at(&nest);
    std::vector<HeldReal> inputs;
    for (const int cohort : gather) {
      HeldReal& input = inputs.emplace_back();
      if (cohort == Cohorts::none) continue;
      const auto& [range, held, reals] = known_[cohort];
      const double bias = held.bias / reals;
      input = {held.exponent, held.worst_error, bias, held.noise / reals - bias * bias};
    }
    std::vector<std::optional<int>> exponents(scatter.size());
    for (std::size_t i = 0; i < scatter.size(); ++i) {
      if (scatter[i] != Cohorts::none) exponents[i] = known_[scatter[i]].held.exponent;
    }
    auto [dag, factors, outputs] = place_shifts(ranged, inputs, exponents, precision_, shift_,
                                                schedule.has(Parameter::Prescaled));
    for (std::size_t i = 0; i < scatter.size(); ++i) {
      if (scatter[i] == Cohorts::none) continue;
      HeldReal& held = known_[scatter[i]].held;
      held.worst_error = std::max(held.worst_error, outputs[i].worst_error);
      const auto trips = static_cast<double>(nest.trips());
      held.bias += trips * outputs[i].bias;
      held.noise += trips * (outputs[i].noise + outputs[i].bias * outputs[i].bias);
    }
    dag.on_values = works_on_values(nest);
    nest.body.clear();
    if (!only_copies(dag, nest))
      nest.body.emplace_back(
          FixedCodelet{std::make_shared<const FixedDag>(std::move(dag)), std::move(factors)});
  }

  Program& program_;
  Precision precision_;
  Shift shift_;
  Cohorts cohorts_;
  std::vector<Cohort> known_;
};

}  // namespace

Program lower_in_fixed_point(const Formula& expansion, const Arrays& arrays, Precision precision) {
  // Where a diagonal merges decides what is rounded, so one target decides that for all.
  const Target for_all{&find_isa("avx2"), Precision::F32};
  Program program =
      lower_one(without_powers(with_level_spectra(expansion)), arrays.in.domain, for_all);
  RoundingError error = RangeAnalysis(program, precision, arrays.shift.value()).run();
  error.noise *= std::sqrt(1 + share_in_step * static_cast<double>(expansion.shape().repeats - 1));
  // A stage may take complex values for twice as many reals, but the caller interleaves them whole.
  program.buffers[Program::input].domain = arrays.in.domain;
  program.buffers[Program::output].domain = arrays.out.domain;
  const Size interleaved = arrays.interleaved_transforms();
  program =
      repeated(abreast(std::move(program), interleaved), arrays.in.transforms() / interleaved);
  program.error = error;
  return program;
}

}  // namespace volute
