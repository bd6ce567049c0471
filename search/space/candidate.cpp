#include "search/space/candidate.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "codegen/simd/registers/liveness.hpp"
#include "codegen/simd/tables.hpp"
#include "formula/number/reproducible.hpp"
#include "search/cost/gpu/model.hpp"
#include "search/cost/least_tables.hpp"
#include "search/cost/microcontroller.hpp"

namespace volute {
namespace {

/// Long code is slow to compile and crowds an application's instruction cache, which no benchmark
/// shows. Each further so many instructions count as this share of the time.
constexpr double free_instructions = 3000;
constexpr double price_of_length = 0.15;
/// Tables beyond the second-level cache take an application's memory, and time to fill. Each
/// doubling counts as this share of the time.
constexpr double price_of_tables = 0.04;
/// Scalar code is the default only where vector code would take this many times as long.
constexpr double price_of_falling_back = 2;
constexpr double price_of_wasting_memory = 4;
/// The codelets of any library take about as much as those of so many functions.
constexpr double kinds_of_code = 16;
/// The error of a good FFT in fixed point, in units of the last bit. Beyond that, each decibel is
/// worth 40% of the cost.
constexpr double harmless_noise = 0.58, steepness_of_noise = 3;

/// Results that are larger than those of a complex DFT of a power of two can bear more noise.
double price_of_noise(const RoundingError& error, const Problem& problem) {
  const double of_dft = std::ldexp(1.0, fraction_bits_of(problem.target.precision)) /
                        std::sqrt(12.0 * static_cast<double>(problem.formula.cols()));
  const double harmless = harmless_noise * std::clamp(error.signal / of_dft, 1.0, 2.0);
  return reproducible::pow(std::max(1.0, error.noise / harmless), steepness_of_noise);
}

/// The input and the output, or five complex values for each point where a large prime factor takes
/// a convolution, and 1 MiB.
Size scratch_allowance(const Problem& problem, const Code& code) {
  const std::vector<Formula> diagonals = diagonals_in(code);
  const bool convolves = std::ranges::any_of(diagonals, is_computed_whole);
  const Size points = std::max(problem.formula.rows(), problem.formula.cols());
  const Size reals =
      convolves ? 10 * points : problem.arrays.in.reals() + problem.arrays.out.reals();
  return problem.arrays.in.transforms() * reals * bytes_of(problem.target.precision) +
         (Size{1} << 20);
}

/// Live values are on the stack as far as the registers do not hold them.
Size estimate_ram(const Code& code) {
  Size stack = 0;
  for (const Routine& routine : code.routines) {
    const Size spilled = assign_slots(routine.body).count - code.target.isa->registers;
    stack = std::max(stack, spilled * slot_bytes(routine.body, code.target));
  }
  return code.work_bytes() + stack + (code.computes_tables() ? code.table_bytes() : 0);
}

/// What a function adds to a library. A table of roots of a lower order than its size is likely to
/// be there for other sizes too, and so are its codelets.
double share_of_bytes(const Problem& problem, const Code& code, double bytes) {
  const auto points = static_cast<double>(std::max(problem.formula.rows(), problem.formula.cols()));
  double own = (bytes - static_cast<double>(code.table_bytes())) *
               std::min(1.0, kinds_of_code / static_cast<double>(problem.sharers));
  for (const Table& table : code.tables) {
    const std::optional<Size> order = order_of_roots_in(table);
    const double share = order ? std::min(1.0, static_cast<double>(*order) / points) : 1;
    own += share * static_cast<double>(table.length() * bytes_of(code.target.precision));
  }
  return own;
}

/// What an objective other than time counts.
double count_for(const Problem& problem, const Code& code, const Candidate& candidate) {
  if (problem.objective == Objective::Ram) return static_cast<double>(estimate_ram(code));
  if (problem.objective != Objective::Bytes)
    return static_cast<double>(candidate.operations.total());
  const auto bytes = static_cast<double>(candidate.bytes);
  return problem.sharers > 1 ? share_of_bytes(problem, code, bytes) : bytes;
}

}  // namespace

SearchPoint point_of(const Ruletree& tree) {
  const Schedule unroll =
      tree->schedule.has(Parameter::Unroll) ? Schedule{Parameter::Unroll} : Schedule{};
  return {make_ruletree(tree->formula, *tree->rule, tree->parameters, tree->children, unroll),
          tree->schedule ^ unroll};
}

Candidate assess(const SearchPoint& point, const Problem& problem, DagCache& dags) {
  return assess(point, problem,
                std::make_shared<Code>(draft(point.tree(), problem.arrays, problem.target, dags)));
}

Candidate assess(const SearchPoint& point, const Problem& problem,
                 const std::shared_ptr<const Code>& draft) {
  const Code& code = *draft;
  Candidate candidate{point};
  candidate.draft = draft;
  for (const Routine& routine : code.routines)
    candidate.instructions += count_of(routine.body.instructions);
  const OperationCount operations = candidate.operations = count_operations(code);
  candidate.falls_back =
      problem.wants_vectors() && 10 * operations.in_vectors < 9 * operations.total();
  candidate.wastes_memory =
      !code.target.is_gpu() && code.work_bytes() > scratch_allowance(problem, code);
  candidate.bytes = estimate_bytes(code);
  const bool gpu = code.target.is_gpu();
  const GpuForecast forecast = gpu ? forecast_on_gpu(code) : GpuForecast();
  candidate.workload = gpu ? forecast.workload : workload_of(code);
  candidate.kernels = count_of(kernels_of(code.program.steps));
  candidate.fingerprint = fingerprint_of(code);
  candidate.error = code.program.error.value_or(RoundingError());
  candidate.price_of_noise = price_of_noise(candidate.error, problem);

  const double excess =
      std::max(0.0, static_cast<double>(candidate.instructions) / free_instructions - 1);
  const double doublings = reproducible::log2(
      std::max(1.0, static_cast<double>(code.table_bytes()) /
                        static_cast<double>(code.target.machine->caches.second_level_bytes)));
  candidate.surcharge = (1 + price_of_length * excess) *
                        (gpu ? forecast.surcharge : 1 + price_of_tables * doublings) *
                        (candidate.falls_back ? price_of_falling_back : 1) *
                        (candidate.wastes_memory ? price_of_wasting_memory : 1) *
                        candidate.price_of_noise;
  const double cycles = gpu ? forecast.cycles
                        : is_for_microcontroller(code.target, problem.data_bytes())
                            ? executed_instructions(code)
                            : predicted_cycles(candidate.workload, problem.profile);
  const double count = count_for(problem, code, candidate) * candidate.price_of_noise;
  candidate.cost = problem.objective == Objective::Time ? cycles * candidate.surcharge
                   : problem.sharers > 1                ? count * cycles
                                                        : count + cycles / (cycles + 1e4);
  if (least_table_bytes(code) > max_table_bytes)
    candidate.cost = std::numeric_limits<double>::infinity();
  return candidate;
}

Code code_of(const Candidate& candidate, const Problem& problem, DagCache& dags) {
  const std::shared_ptr<const Code> kept = candidate.draft.lock();
  return kept ? complete(*kept, problem.formula, dags, problem.checkpoint)
              : implement(candidate.tree(), problem.arrays, problem.target, dags,
                          problem.checkpoint);
}

void sort_and_thin(std::vector<Candidate>& candidates) {
  std::ranges::stable_sort(candidates,
                           [](const Candidate& a, const Candidate& b) { return a.cost < b.cost; });
  std::set<std::size_t> seen;
  std::erase_if(candidates,
                [&](const Candidate& each) { return !seen.insert(each.fingerprint).second; });
}

}  // namespace volute
