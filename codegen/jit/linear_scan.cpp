#include "codegen/jit/linear_scan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>

namespace volute::jit {
namespace {

/// Calls visit(reg, reads, writes) for each virtual register, the result last.
template <class Visit>
void for_each_register(Operation& operation, Visit visit) {
  const bool enters = operation.opcode == Opcode::Enter;
  for (Operand& operand : operation.operands) {
    if (!operand.is_value()) visit(operand.reg, !enters, enters);
  }
  for (Register* reg : {&operation.place.base, &operation.place.index}) {
    if (*reg >= 0) visit(*reg, true, false);
  }
  if (operation.result >= 0) visit(operation.result, operation.opcode == Opcode::MoveIf, true);
}

/// Operation i reads at 2i and writes at 2i + 1.
struct Interval {
  int start = -1;
  int end = -1;
  /// Its uses, each as often as the loops around it run, for its length.
  double worth = 0;
  /// A virtual register that it is made from, and a real one in which it comes or goes.
  Register source = no_register;
  Register wish = no_register;
  bool spans_call = false;
  Register real = no_register;
};

class LinearScan {
 public:
  LinearScan(Procedure& procedure, const Convention& convention)
      : procedure_(procedure), convention_(convention), first_temporary_(procedure.registers) {}

  void run() {
    for (find_intervals(); !scan(); find_intervals()) spill_the_rest();
    for (Operation& operation : procedure_.operations) {
      for_each_register(operation, [&](Register& reg, bool, bool) {
        reg = intervals_[reg].real;
        procedure_.used_registers |= std::uint64_t{1} << reg;
      });
    }
  }

 private:
  /// The last operation of each, by its first.
  [[nodiscard]] std::map<int, int> loops() const {
    std::map<int, int> all;
    std::vector<int> labels(procedure_.labels, -1);
    for (int i = 0; i < count_of(procedure_.operations); ++i) {
      const Operation& each = procedure_.operations[i];
      if (each.opcode == Opcode::Label || each.opcode == Opcode::LoopLabel) labels[each.number] = i;
      if (each.opcode == Opcode::JumpIf && labels[each.number] >= 0)
        all.emplace(labels[each.number], i);
    }
    return all;
  }

  void find_intervals() {
    const std::map<int, int> ends = loops();
    std::vector<std::pair<int, int>> open;
    std::vector<int> calls;
    intervals_.assign(procedure_.registers, {});
    for (int i = 0; i < count_of(procedure_.operations); ++i) {
      Operation& operation = procedure_.operations[i];
      if (operation.opcode == Opcode::Label || operation.opcode == Opcode::LoopLabel) {
        if (const auto loop = ends.find(i); loop != ends.end()) open.emplace_back(*loop);
      }
      const double weight =
          static_cast<double>(Size{1} << std::min<Size>(3 * count_of(open), 60));  // 8 trips a loop
      for_each_register(operation, [&](Register reg, bool, bool writes) {
        Interval& interval = intervals_[reg];
        const int now = 2 * i + (writes ? 1 : 0);
        if (interval.start < 0) interval.start = now;
        // What comes into a loop is needed on all of its trips.
        const auto entered = std::ranges::find_if(
            open, [&](const auto& loop) { return interval.start < 2 * loop.first; });
        interval.end =
            std::max({interval.end, now, entered == open.end() ? 0 : 2 * entered->second});
        interval.worth += weight;
      });
      note_preferences(operation);
      if (operation.calls()) calls.push_back(2 * i);
      if (!open.empty() && open.back().second == i) open.pop_back();
    }
    for (Interval& interval : intervals_) {
      interval.worth = &interval - intervals_.data() >= first_temporary_
                           ? std::numeric_limits<double>::infinity()
                           : interval.worth / std::sqrt(interval.end - interval.start + 1);
      const auto call = std::ranges::upper_bound(calls, interval.start);
      interval.spans_call = call != calls.end() && *call < interval.end;
    }
  }

  void note_preferences(const Operation& operation) {
    if (operation.calls() || operation.opcode == Opcode::Enter) {
      for (std::size_t i = 0; i < operation.operands.size(); ++i) {
        const Operand& operand = operation.operands[i];
        if (!operand.is_value() && intervals_[operand.reg].wish == no_register)
          intervals_[operand.reg].wish = convention_.arguments[i];
      }
    } else if (operation.result >= 0 && intervals_[operation.result].source < 0) {
      intervals_[operation.result].source =
          operation.operands.empty() ? operation.place.base : operation.operands.front().reg;
    }
  }

  /// Gives whether all have got a register.
  bool scan() {
    std::vector<Register> order, all = convention_.changed;
    for (Register reg = 0; reg < count_of(intervals_); ++reg) {
      if (intervals_[reg].start >= 0) order.push_back(reg);
    }
    std::ranges::stable_sort(order, {}, [&](Register reg) { return intervals_[reg].start; });
    all.insert(all.end(), convention_.preserved.begin(), convention_.preserved.end());
    std::array<std::optional<Register>, 32> holders;
    bool fits = true;
    for (const Register reg : order) {
      Interval& interval = intervals_[reg];
      const Register inherited =
          interval.source >= 0 ? intervals_[interval.source].real : no_register;
      // A free one that is preferred, any free one, or that whose holder is worth the least.
      const auto price = [&](Register real) {
        const std::optional<Register> holder = holders.at(real);
        if (holder && intervals_[*holder].end >= interval.start) return intervals_[*holder].worth;
        return real == interval.wish ? -2.0 : real == inherited ? -1.0 : 0.0;
      };
      const Register real =
          std::ranges::min(interval.spans_call ? convention_.preserved : all, {}, price);
      if (price(real) > 0) {
        fits = false;
        if (price(real) >= interval.worth) continue;
        intervals_[holders.at(real).value()].real = no_register;
      }
      holders.at(interval.real = real) = reg;
    }
    return fits;
  }

  /// Each use of a register that got none goes through a new one, which lives for that use alone.
  void spill_the_rest() {
    std::map<Register, Size> homes;
    std::vector<Operation> rewritten;
    rewritten.reserve(2 * procedure_.operations.size());
    for (Operation& operation : procedure_.operations) {
      std::vector<Operation> stores;
      for_each_register(operation, [&](Register& reg, bool reads, bool writes) {
        if (intervals_[reg].real != no_register) return;
        if (!homes.contains(reg)) homes[reg] = procedure_.add_local(word_bytes);
        const Place home{region::locals, homes[reg]};
        reg = procedure_.registers++;
        if (reads) rewritten.push_back({Opcode::Load, reg, {}, home, word_bytes});
        if (writes) stores.push_back({Opcode::Store, no_register, {{reg}}, home, word_bytes});
      });
      rewritten.push_back(std::move(operation));
      std::ranges::move(stores, std::back_inserter(rewritten));
    }
    procedure_.operations = std::move(rewritten);
  }

  Procedure& procedure_;
  const Convention& convention_;
  Register first_temporary_;
  std::vector<Interval> intervals_;
};

}  // namespace

void allocate_registers(Procedure& procedure, const Convention& convention) {
  LinearScan(procedure, convention).run();
}

}  // namespace volute::jit
