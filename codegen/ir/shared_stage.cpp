#include "codegen/ir/shared_stage.hpp"

#include <fmt/format.h>

#include <numeric>

#include "codegen/ir/bindings.hpp"
#include "codegen/simd/registers/frame.hpp"

namespace volute::ir {
namespace {

constexpr Type offset_type{ScalarType::Offset};

/// What a codelet reaches through one pointer: rows of consecutive reals, at equal distances.
struct Rows {
  Size first = 0;
  /// 0 if there is only one.
  Size distance = 0;
  Size length = 0;
};

std::map<int, Rows> rows_of(const BasicBlock& block) {
  std::map<Address, Size> lengths;
  for (const Instruction& each : block.instructions) {
    if (!accesses_memory(each.op)) continue;
    Size& length = lengths[each.address];
    length = std::max<Size>(length, each.op == Op::Broadcast ? 1 : each.lanes);
  }
  std::map<int, Rows> all;
  Size start = 0, end = 0;
  for (const auto& [address, length] : lengths) {
    const auto [known, is_new] = all.try_emplace(address.pointer, Rows{address.offset});
    Rows& rows = known->second;
    if (is_new || (address.offset > end && !address.is_in_table())) {
      start = end = address.offset;
      rows.distance = std::gcd(rows.distance, start - rows.first);
    }
    end = std::max(end, address.offset + length);
    rows.length = std::max(rows.length, end - start);
  }
  for (auto& [pointer, rows] : all) {
    if (rows.distance <= rows.length) rows.distance = 0;
  }
  return all;
}

class SharedStageBuilder {
 public:
  SharedStageBuilder(const Routine& routine, const Code& code)
      : routine_(routine), code_(code), loops_(routine.loops) {
    const Size own = std::min<Size>(count_of(loops_), 2);
    around_.assign(loops_.begin(), loops_.end() - own);
    loops_.erase(loops_.begin(), loops_.end() - own);
    loops_.insert(loops_.begin(), 2 - own, Loop{.variable = -1});
  }

  Statements build(const std::vector<Expr>& arrays, const std::vector<Expr>& tables,
                   Section& section) {
    Statements call = caller_.enter(around_);
    std::array<Expr, 2> counts;
    for (std::size_t level = 0; level < 2; ++level) counts.at(level) = enter(level);
    RunCodelet codelet{code_.target, routine_.body, {}};
    const std::map<int, Rows> all = rows_of(codelet.block);
    std::map<int, std::pair<Expr, Expr>> starts;
    for (const auto& [number, rows] : all) {
      const Expr start =
          number < 0 ? table_row(number, rows, tables) : array_row(number, rows, arrays);
      starts[number] = {start, rows.distance == 0 ? 0 : distance_of(start, rows)};
    }
    std::map<std::pair<int, Size>, int> numbers;
    for (Instruction& each : codelet.block.instructions) {
      if (!accesses_memory(each.op)) continue;
      const Rows& rows = all.at(each.address.pointer);
      const auto& [start, distance] = starts.at(each.address.pointer);
      const Size offset = each.address.offset - rows.first,
                 row = rows.distance == 0 ? 0 : offset / rows.distance;
      const int number =
          numbers.try_emplace({each.address.pointer, row}, numbers.size()).first->second;
      codelet.pointers[number] = start + row * distance;
      each.address = {number, offset - row * rows.distance};
    }
    body_.push_back({std::move(codelet)});
    for (const std::size_t level : {1, 0}) {
      Statements inner = std::exchange(body_, {});
      body_.push_back({For{trips_.at(level), 0, counts.at(level), std::move(inner)}});
    }
    const Callee stage = section.add_once({.name = "stage",
                                           .parameters = bindings_.parameters,
                                           .body = std::move(body_),
                                           .isa = code_.target.isa,
                                           .inlining = Procedure::Inlining::Never,
                                           .computes = routine_.label});
    call.push_back({stage(bindings_.arguments)});
    return caller_.repeat(around_, std::move(call));
  }

 private:
  /// Defines the variable of a loop, and gives its trips. The last vector may move back.
  Expr enter(std::size_t level) {
    const Loop& loop = loops_[level];
    const auto named = [&](const char* stem) { return fmt::format("{}{}", stem, level); };
    const Expr trip = trips_.at(level) = values_.at(level) = variable(named("n"), offset_type);
    Expr count = bindings_.add(named("count"), offset_type, loop.extent);
    if (loop.step == 1) return count;
    const Expr last = count - loop.step;
    values_.at(level) = variable(named("i"), offset_type);
    body_.push_back(
        {Let{values_.at(level), select(less(loop.step * trip, last), loop.step * trip, last)}});
    return (count + (loop.step - 1)) / loop.step;
  }

  /// An inner loop that walks through adjacent values does so at every size, so its stride stays a
  /// constant. Any other is a parameter, which the pointers of one group share if it is equal.
  Expr stride_for(const std::string& pointer, const std::string& group, std::size_t level,
                  Size stride, Size step, const Rows& rows) {
    if (level == 1 && std::abs(stride) * step <= rows.length) return stride;
    const auto [known, is_new] = strides_.try_emplace({group, level, stride});
    if (is_new)
      known->second =
          bindings_.add(fmt::format("{}_stride{}", pointer, level), offset_type, stride);
    return known->second;
  }

  Expr define(const std::string& name, Type type, const Expr& start, const Expr& offset) {
    Expr row = variable(name + "_row", type);
    body_.push_back({Let{row, bindings_.add(name, type, start) + offset}});
    return row;
  }

  Expr array_row(int number, const Rows& rows, const std::vector<Expr>& arrays) {
    const Pointer& pointer = routine_.pointers[number];
    const Argument& argument = routine_.arguments[pointer.argument];
    const std::string name = fmt::format("{}{}", argument.written ? 'y' : 'x', number);
    Index rest = pointer.offset + rows.first;
    Expr offset;
    for (std::size_t level = 0; level < 2; ++level) {
      const Loop& loop = loops_[level];
      const Size stride = pointer.offset.stride(loop.variable);
      rest = rest.substitute(
          [&](Variable v) { return v == loop.variable ? std::optional<Index>(0) : std::nullopt; });
      offset = offset + stride_for(name, name, level, stride, loop.step, rows) * values_.at(level);
    }
    return define(name, pointer_to(code_.program.buffers[argument.buffer].type, argument.written),
                  arrays[pointer.argument] + caller_(rest), offset);
  }

  Expr table_row(int number, const Rows& rows, const std::vector<Expr>& tables) {
    const int own = routine_.scale_tables.at(number);
    const Table& table = code_.tables[own];
    const std::string name = fmt::format("w{}", tables_++);
    Expr offset;
    for (std::size_t level = 0; level < 2; ++level) {
      const auto loop = std::ranges::find(table.loops, loops_[level].variable, &Loop::variable);
      const bool varies = loop != table.loops.end(), by_trip = varies && loop->step > 1;
      const Size stride = varies ? table.row_step() * trips_of({loop + 1, table.loops.end()}) : 0;
      offset = offset + stride_for(name, "tables", level, stride, by_trip ? 1 : loops_[level].step,
                                   {.length = std::max(rows.length, table.row_step())}) *
                            (by_trip ? trips_ : values_).at(level);
    }
    return define(name, pointer_to(code_.target.precision, false),
                  tables[own] + (caller_.row_of(table) + rows.first), offset);
  }

  Expr distance_of(const Expr& row, const Rows& rows) {
    Expr distance = variable(row->name + "s", offset_type);
    const Expr given = bindings_.add(row->name + "_distance", offset_type, rows.distance);
    body_.push_back({Let{distance, operation(Operator::Unhoisted, offset_type, {given})}});
    return distance;
  }

  const Routine& routine_;
  const Code& code_;
  Scope caller_{ScalarType::Offset};
  /// The two of the procedure, and those around its call.
  std::vector<Loop> loops_;
  std::vector<Loop> around_;
  std::array<Expr, 2> trips_;
  std::array<Expr, 2> values_;
  Bindings bindings_;
  Statements body_;
  std::map<std::tuple<std::string, std::size_t, Size>, Expr> strides_;
  int tables_ = 0;
};

}  // namespace

bool can_be_shared(const Routine& routine, const Code& code) {
  const auto is_plain = [](const Pointer& pointer) {
    return !pointer.for_spills && pointer.runs == 0;
  };
  return routine.shared && !routine.index_table && routine.outer.empty() &&
         threaded_loop(routine.loops) == nullptr && !stands_apart(routine, code) &&
         std::ranges::all_of(routine.pointers, is_plain);
}

Statements call_shared_stage(const Routine& routine, const Code& code,
                             const std::vector<Expr>& arrays, const std::vector<Expr>& tables,
                             Section& section) {
  return SharedStageBuilder(routine, code).build(arrays, tables, section);
}

}  // namespace volute::ir
