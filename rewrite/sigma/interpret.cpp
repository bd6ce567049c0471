#include "rewrite/sigma/interpret.hpp"

#include <limits>
#include <utility>

#include "formula/error.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/spl/analysis/entries.hpp"

namespace volute {
namespace {

constexpr double unwritten = std::numeric_limits<double>::quiet_NaN();

/// Multiplies the value with this number, in the domain of an operation.
void multiply(std::vector<Real>& x, std::size_t i, Domain domain, const Complex& factor) {
  if (domain == Domain::Real) {
    x[i] *= factor.real();
  } else {
    const Complex y = factor * Complex(x[2 * i], x[2 * i + 1]);
    x[2 * i] = y.real();
    x[2 * i + 1] = y.imag();
  }
}

std::vector<Real> mapped(const PointwiseMap& map, const std::vector<Real>& x) {
  const Size parts = parts_of(map.map.shape().input);
  std::vector<Real> y;
  for (Size value = 0; value < count_of(map.present); ++value) {
    std::vector<Complex> arguments;
    for (Size i = value * map.reals_in(); i < (value + 1) * map.reals_in(); i += parts)
      arguments.emplace_back(x[i], parts == 2 ? x[i + 1] : 0);
    const Complex result = map.present[value] ? evaluate(map.expression(), arguments) : 0;
    y.push_back(result.real());
    if (map.reals_out() == 2) y.push_back(result.imag());
  }
  return y;
}

class Interpreter {
 public:
  Interpreter(const Program& program, const std::vector<Real>& input)
      : program_(program), memory_(program.buffers.size()), work_(program.work_length, unwritten) {
    for (BufferId id = 0; id < count_of(program.buffers); ++id) {
      std::vector<Real>& home = memory_[program.home(id)];
      const Buffer& buffer = program.buffers[id];
      for (Size i = 0; buffer.diagonal && i < buffer.diagonal->rows(); ++i) {
        const Complex entry = diagonal_entry(*buffer.diagonal, i);
        home.push_back(entry.real());
        if (buffer.domain == Domain::Complex) home.push_back(entry.imag());
      }
      home.resize(std::max(count_of(home), buffer.footprint()), unwritten);
    }
    memory_[Program::input] = input;
    memory_[Program::output].resize(program.buffers[Program::output].length);
    if (program.in_place) memory_[Program::output] = input;
  }

  std::vector<Real> result() {
    run(program_.steps);
    return memory_[Program::output];
  }

 private:
  /// The address of each lane of each access, as from addresses().
  using Addresses = std::vector<std::vector<Index>>;

  void run(const std::vector<Step>& steps) {
    for (const Step& step : steps) std::visit([&](const auto& each) { run(each); }, step.value);
  }

  void run(const OuterLoop& outer) {
    const std::size_t around = digits_.size();
    for (Size trip = 0; trip < outer.loop.extent; ++trip) {
      Size rest = trip;
      for (const Loop& digit : outer.digits)
        digits_.push_back(std::exchange(rest, rest / digit.extent) % digit.extent);
      run(outer.body);
      digits_.resize(around);
    }
  }

  void run(const Stage& stage) {
    ensure(program_.home(stage.target) != Program::input, "the input is never written");
    for (const LoopNest& nest : stage.nests) {
      const Addresses reads = addresses(nest, nest.gather, program_.buffers[stage.source]);
      const Addresses writes = addresses(nest, nest.scatter, program_.buffers[stage.target]);
      // The units of a GPU's block run one after the other here, as trips of the outer loop.
      std::vector<Loop> loops = nest.loops;
      std::erase_if(loops, [&](const Loop& loop) {
        return loop.kind == LoopKind::GpuThreads && loop.variable == count_of(digits_);
      });
      for_each_iteration(loops, nest.free_variable(), [&](std::span<const Size> in_loops) {
        std::vector<Size> values(in_loops.begin(), in_loops.end());
        std::ranges::copy(digits_, values.begin());
        run_iteration(stage, nest, reads, writes, values);
      });
    }
  }

  /// All lanes load before any stores.
  void run_iteration(const Stage& stage, const LoopNest& nest, const Addresses& reads,
                     const Addresses& writes, std::span<const Size> values) {
    std::vector<std::vector<Real>> results;
    for (std::size_t lane = 0; lane < nest.lanes.size(); ++lane) {
      std::vector<Real> x;
      x.reserve(reads.size());
      for (const std::vector<Index>& access : reads)
        x.push_back(access.empty() ? 0 : cell(stage.source, access[lane].evaluate(values)));
      results.push_back(run_body(nest, nest.lanes[lane], values, std::move(x)));
    }
    for (std::size_t access = 0; access < writes.size(); ++access) {
      for (std::size_t lane = 0; lane < writes[access].size(); ++lane)
        cell(stage.target, writes[access][lane].evaluate(values)) = results[lane][access];
    }
  }

  std::vector<Real> run_body(const LoopNest& nest, const Lane& lane, std::span<const Size> values,
                             std::vector<Real> x) {
    std::vector<Size> shifted(values.begin(), values.end());
    for (const auto& [variable, offset] : lane) shifted[variable] += offset;
    const Overloaded apply{
        [&](const Codelet& codelet) { x = evaluate_reals(codelet.formula, codelet.domain, x); },
        [&](const PointwiseMap& map) { x = mapped(map, x); },
        [&](const FixedCodelet& codelet) {
          std::vector<Size> integers;
          integers.reserve(x.size());
          for (const Real& each : x) integers.push_back(static_cast<Size>(each));
          integers = evaluate(codelet, shifted, integers);
          x.assign(integers.begin(), integers.end());
        },
        [&](const Scaling& scaling) {
          for (std::size_t i = 0; i < scaling.factors.size(); ++i)
            multiply(x, i, scaling.domain, scaling.factors[i].evaluate(shifted));
        },
        [&](const PointwiseProduct& product) {
          for (std::size_t i = 0; i < product.operands.size(); ++i) {
            if (const auto& each = product.operands[i])
              multiply(x, i, product.domain, value_of(*each, shifted));
          }
        }};
    for (const Operation& operation : nest.body) std::visit(apply, operation);
    return x;
  }

  Complex value_of(const Operand& operand, std::span<const Size> values) {
    const Size at = operand.index.evaluate(values);
    const Real im = operand.domain == Domain::Real ? 0 : cell(operand.buffer, at + 1);
    return {cell(operand.buffer, at), operand.conjugated ? -im : im};
  }

  Real& cell(BufferId id, Size address) {
    const Buffer& buffer = program_.buffers[id];
    ensure(address >= 0 && address < buffer.footprint(), "an access stays inside its buffer");
    if (!work_.empty() && (buffer.storage == Storage::Work || buffer.storage == Storage::Private))
      return work_.at(buffer.offset + address);
    const bool in_output =
        buffer.storage == Storage::Output || program_.memory(id) == Program::output;
    return memory_[in_output ? Program::output : program_.home(id)].at(address);
  }

  const Program& program_;
  /// The values of the digits of the enclosing outer loops.
  std::vector<Size> digits_;
  std::vector<std::vector<Real>> memory_;
  std::vector<Real> work_;
};

}  // namespace

std::vector<Real> interpret(const Program& program, const std::vector<Real>& input) {
  return Interpreter(program, input).result();
}

}  // namespace volute
