#include "rewrite/sigma/interpret.hpp"

#include <limits>

#include "formula/error.hpp"
#include "formula/reference/evaluate.hpp"

namespace volute {
namespace {

constexpr double unwritten = std::numeric_limits<double>::quiet_NaN();

std::vector<Real> run_codelet(const LoopNest& nest, const Lane& lane, std::span<const Size> values,
                              std::vector<Real> x) {
  std::vector<Size> shifted(values.begin(), values.end());
  for (const auto& [variable, offset] : lane) shifted[variable] += offset;
  for (const Operation& operation : nest.body) {
    if (const auto* codelet = std::get_if<Codelet>(&operation)) {
      x = evaluate_reals(codelet->formula, codelet->domain, x);
      continue;
    }
    const auto& [factors, domain, table] = std::get<Scaling>(operation);
    for (std::size_t i = 0; i < factors.size(); ++i) {
      const Complex factor = factors[i].evaluate(shifted);
      if (domain == Domain::Real) {
        x[i] *= factor.real();
      } else {
        const Complex y = factor * Complex(x[2 * i], x[2 * i + 1]);
        x[2 * i] = y.real();
        x[2 * i + 1] = y.imag();
      }
    }
  }
  return x;
}

/// Goes through the iterations of a program in order, one thread after the other in each round.
class Walker {
 public:
  /// The address of each lane of each access, as from addresses().
  using Accesses = std::vector<std::vector<Index>>;
  struct Iteration {
    const Stage& stage;
    const LoopNest& nest;
    const Accesses& reads;
    const Accesses& writes;
    std::span<const Size> values;
  };

  Walker(const Program& program, std::function<void(const Iteration&)> visit)
      : program_(program), visit_(std::move(visit)), positions_(program.buffers.size()) {}

  void run_in_rounds(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      if (const auto* outer_loop = std::get_if<OuterLoop>(&step.value);
          outer_loop != nullptr && outer_loop->is_iteration()) {
        for (Size i = 0; i < outer_loop->count; ++i) run_in_rounds(outer_loop->body);
        continue;
      }
      for (round_ = 0; round_ < rounds_of(step); ++round_, ++barriers_) {
        for (share_ = 0; share_ < program_.threads; ++share_) run(step, true);
      }
    }
  }

  [[nodiscard]] Size barriers() const { return barriers_; }
  [[nodiscard]] Size share() const { return share_; }

  /// Where an address of a buffer lies now, in the buffer's storage.
  [[nodiscard]] Size place_of(BufferId id, Size address) const {
    const Buffer& buffer = program_.buffers[id];
    ensure(address >= 0 && positions_[id] + address < buffer.footprint(),
           "an access stays inside its vector");
    return buffer.offset + positions_[id] + address +
           (buffer.storage == Storage::Private ? share_ * program_.private_length : 0);
  }

 private:
  /// The trips that the current thread runs now, of a loop that stands between barriers.
  [[nodiscard]] std::pair<Size, Size> own_trips(const std::optional<ThreadPartition>& partition,
                                                Size trips) const {
    if (!partition) return {0, share_ == 0 && round_ == 0 ? trips : 0};
    return share_ < partition->shares() ? partition->range(share_, round_)
                                        : std::pair<Size, Size>();
  }

  void run(const Step& step, bool outermost) {
    std::visit([&](const auto& each) { run(each, outermost); }, step.value);
  }

  void run(const OuterLoop& outer_loop, bool outermost) {
    const std::vector<Size> outside = positions_;
    const auto [first, last] = outermost ? own_trips(outer_loop.partition, outer_loop.count)
                                         : std::pair(Size{0}, outer_loop.count);
    for (Size trip = first; trip < last; ++trip) {
      if (outermost) tile_ = trip;
      for (const auto& [id, advance] : outer_loop.advances)
        positions_[id] = outside[id] + advance.evaluate(std::span(&trip, 1));
      for (const Step& step : outer_loop.body) run(step, false);
    }
    positions_ = outside;
  }

  void run(const Stage& stage, bool outermost) {
    ensure(program_.home(stage.target) != Program::input, "the input is never written");
    for (const LoopNest& nest : stage.nests) {
      const Accesses reads = addresses(nest, nest.gather, program_.buffers[stage.source]);
      const Accesses writes = addresses(nest, nest.scatter, program_.buffers[stage.target]);
      const std::pair<Size, Size> own =
          outermost ? own_trips(nest.partition, 1) : std::pair<Size, Size>(0, 1);
      if (own.first == own.second) continue;
      for_each_iteration(nest.loops, nest.free_variable(), [&](std::span<const Size> in_loops) {
        std::vector<Size> values(in_loops.begin(), in_loops.end());
        if (nest.tile) values[nest.tile->variable] = tile_;
        if (nest.partition) {
          const Loop& loop = loop_of(nest, nest.partition->variable);
          const Size trip = ceil_div(values[loop.variable], loop.step);
          if (trip < own.first || trip >= own.second) return;
        }
        visit_({stage, nest, reads, writes, values});
      });
    }
  }

  const Program& program_;
  std::function<void(const Iteration&)> visit_;
  /// How far the enclosing outer loops have moved each buffer.
  std::vector<Size> positions_;
  Size barriers_ = 0;
  int round_ = 0;
  Size share_ = 0;
  Size tile_ = 0;
};

class Interpreter {
 public:
  Interpreter(const Program& program, const std::vector<Real>& input)
      : program_(program),
        walker_(program, [this](const Walker::Iteration& each) { run(each); }),
        memory_(program.buffers.size()),
        work_(program.work_length, unwritten) {
    for (BufferId id = 0; id < count_of(program.buffers); ++id) {
      std::vector<Real>& home = memory_[program.home(id)];
      home.resize(std::max(count_of(home), program.buffers[id].footprint()), unwritten);
    }
    memory_[Program::input] = input;
    memory_[Program::output].resize(program.buffers[Program::output].length);
    if (program.in_place) memory_[Program::output] = input;
  }

  std::vector<Real> result() {
    walker_.run_in_rounds(program_.steps);
    return memory_[Program::output];
  }

 private:
  /// All lanes load before any stores.
  void run(const Walker::Iteration& iteration) {
    const auto& [stage, nest, reads, writes, values] = iteration;
    std::vector<std::vector<Real>> results;
    for (std::size_t lane = 0; lane < nest.lanes.size(); ++lane) {
      std::vector<Real> x;
      x.reserve(reads.size());
      for (const std::vector<Index>& access : reads)
        x.push_back(access.empty() ? 0 : cell(stage.source, access[lane].evaluate(values)));
      results.push_back(run_codelet(nest, nest.lanes[lane], values, std::move(x)));
    }
    for (std::size_t access = 0; access < writes.size(); ++access) {
      for (std::size_t lane = 0; lane < writes[access].size(); ++lane)
        cell(stage.target, writes[access][lane].evaluate(values)) = results[lane][access];
    }
  }

  Real& cell(BufferId id, Size address) {
    const Storage storage = program_.buffers[id].storage;
    const bool in_work =
        storage == Storage::Work || (storage == Storage::Private && !work_.empty());
    const bool in_output =
        storage == Storage::Output || (id == Program::input && program_.in_place);
    return (in_work ? work_ : memory_[in_output ? Program::output : program_.home(id)])
        .at(walker_.place_of(id, address));
  }

  const Program& program_;
  Walker walker_;
  std::vector<std::vector<Real>> memory_;
  std::vector<Real> work_;
};

}  // namespace

std::vector<Real> interpret(const Program& program, const std::vector<Real>& input) {
  return Interpreter(program, input).result();
}

void for_each_write(const Program& program, const std::function<void(const Write&)>& visit) {
  Walker walker(program, [&](const Walker::Iteration& iteration) {
    const BufferId target = iteration.stage.target;
    const Storage storage = program.buffers[target].storage;
    if (storage == Storage::Registers) return;
    for (const std::vector<Index>& access : iteration.writes) {
      for (const Index& address : access)
        visit({walker.barriers(), walker.share(), storage == Storage::Output,
               walker.place_of(target, address.evaluate(iteration.values))});
    }
  });
  walker.run_in_rounds(program.steps);
}

}  // namespace volute
