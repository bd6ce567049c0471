#include "codegen/cuda/emit_task.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include "codegen/c/emit_tables.hpp"
#include "codegen/c/intrinsics.hpp"
#include "codegen/ir/function.hpp"

namespace volute {
namespace {

using Helper = DeviceFunctions::Helper;

/// Up to here, an int holds an index and the sums on the way to it.
constexpr Size narrow_limit = Size{1} << 30;

Size magnitude_of(const Index& index) {
  Size largest = std::max(index.highest(), -index.lowest());
  for (const Term& term : index.terms()) {
    if (term.opaque) largest = std::max(largest, magnitude_of(term.opaque->argument));
  }
  return largest;
}

/// Where the current row of a table starts.
Index row_of(const Table& table) {
  Index row;
  for (const Loop& loop : table.loops)
    row = row * loop.extent + Index::variable(loop.variable, loop.extent);
  return row * table.row_step();
}

/// A digit of a number, without the operations that would change nothing.
std::string digit_text(std::string_view number, Size weight, Size extent, bool highest) {
  return fmt::format("{}{}{}", number, weight > 1 ? fmt::format(" / {}", weight) : "",
                     highest ? "" : fmt::format(" % {}", extent));
}

class TaskEmitter {
 public:
  TaskEmitter(const TaskInBlock& where, DeviceFunctions& functions, UsedVariables& uses, int depth)
      : where_(where),
        launch_(where.launch),
        task_(where.task),
        routine_(where.routine),
        functions_(functions),
        uses_(uses),
        code_(functions.code()),
        intrinsics_(code_.target),
        rounds_(task_.rounds(launch_.threads)),
        values_(where.values + (task_.loads_ahead && rounds_ > 1 ? "[r]" : "")),
        body_(depth) {}

  void load() { move_values(Helper::Load, values_); }

  void compute_and_store() {
    const std::vector<Access>& accesses = task_.nest.gather;
    if (task_.nest.body.empty() && std::count(accesses.begin(), accesses.end(), std::nullopt) == 0)
      return move_values(Helper::Store, values_);
    const bool scaled = routine_.roots || !routine_.scale_tables.empty();
    if (routine_.roots) compute_scales(*routine_.roots);
    for (const auto& [pointer, table] : routine_.scale_tables) load_scales(table);
    if (routine_.reads_diagonals()) load_entries();
    body_.line("{} y[{}];", intrinsics_.real_type(), task_.nest.scatter.size());
    body_.line("{}({}, {}{}y);", functions_.kernel(routine_), values_, scaled ? "w, " : "",
               routine_.reads_diagonals() ? "d, " : "");
    move_values(Helper::Store, "y");
  }

  /// The rounds, the guards and the variables around what has been written.
  void wrap(CWriter& writer) {
    const int depth = writer.depth();
    if (rounds_ > 1) {
      writer.line("#pragma unroll {}", task_.unrolled_rounds(launch_.threads));
      writer.open("for (unsigned r = 0; r < {}; ++r)", rounds_);
    } else {
      writer.open_scope();
    }
    const Variable unit = launch_.unit_variable();
    const bool ragged = launch_.units > 1 && global_;
    const bool in_part = unit > 0 && (global_ || std::any_of(used_.begin(), used_.end(),
                                                             [&](Variable v) { return v < unit; }));
    if (ragged || in_part) used_.insert(unit);
    uses_.live |= ragged;
    uses_.start |= in_part;

    std::vector<std::string> guards;
    if (task_.slots() % launch_.threads != 0)
      guards.push_back(fmt::format("slot < {}", task_.slots()));
    if (where_.spare_threads && (guards.empty() || rounds_ > 1))
      guards.push_back(fmt::format("thread < {}", launch_.threads));
    if (ragged) guards.push_back(fmt::format("i{} < live", unit));
    const auto is_used = [&](const Loop& thread_loop) {
      return thread_loop.extent > 1 && used_.contains(thread_loop.variable);
    };
    const bool has_slot =
        task_.slots() % launch_.threads != 0 ||
        std::any_of(task_.thread_loops.begin(), task_.thread_loops.end(), is_used);
    uses_.thread |= has_slot;
    if (has_slot)
      writer.line("const unsigned slot = thread{}{};",
                  rounds_ > 1 ? fmt::format(" + {}*r", launch_.threads) : "",
                  task_.first_thread > 0 ? fmt::format(" - {}", task_.first_thread) : "");
    Size weight = task_.slots();
    for (const Loop& thread_loop : task_.thread_loops) {
      const bool highest = weight == task_.slots();
      weight /= thread_loop.extent;
      if (thread_loop.extent > 1)
        declare(thread_loop.variable, digit_text("slot", weight, thread_loop.extent, highest),
                writer);
    }
    if (guards.empty()) {
      writer.open_scope();
    } else {
      writer.open("if ({})", fmt::join(guards, " && "));
    }
    if (in_part) declare_digits(writer);
    writer.verbatim(body_.text());
    writer.close(writer.depth() - depth);
  }

 private:
  void declare(Variable variable, const std::string& value, CWriter& writer) const {
    if (used_.contains(variable))
      writer.line("const {} i{} = {};", wide_ ? "long long" : "int", variable, value);
  }

  void declare_digits(CWriter& writer) const {
    const Variable unit = launch_.unit_variable();
    writer.line("const unsigned part = start{};",
                launch_.units > 1 ? fmt::format(" + (unsigned)i{}", unit) : "");
    Size weight = 1;
    for (Variable digit = 0; digit < unit; weight *= launch_.digits[digit++])
      declare(digit, digit_text("part", weight, launch_.digits[digit], false), writer);
  }

  std::string text_of(const Index& index) {
    for (Variable v = 0; v < std::max(task_.nest.free_variable(), launch_.unit_variable() + 1);
         ++v) {
      if (index.depends_on(v)) used_.insert(v);
    }
    wide_ = wide_ || magnitude_of(index) > narrow_limit;
    return c_expression(index);
  }

  /// Where the accesses through a pointer count from.
  std::string place_of(const Region& region, Size array, const Pointer& pointer,
                       const Index& offset) {
    const Index unit = Index::variable(launch_.unit_variable(), launch_.units);
    std::string text = base_name(code_, region, array);
    uses_.shared |= region.is_shared();
    if (!region.is_shared()) {
      global_ = true;
      const std::string transform =
          launch_.digits.empty() ? text_of(unit) : fmt::format("(part / {})", launch_.parts());
      if (transform != "0") text += fmt::format(" + (size_t){}*{}", region.pitch, transform);
    }
    const Index rest = offset + region.offset + (region.is_shared() ? unit * region.pitch : 0);
    const std::string sum = offset_text(pointer, rest, !region.is_shared());
    return sum == "0" ? text : fmt::format("{} + ({})", text, sum);
  }

  /// An offset, plus the pointer's entry of the index table if it has one.
  std::string offset_text(const Pointer& pointer, const Index& offset, bool global) {
    std::string sum = text_of(offset);
    if (!pointer.column) return sum;
    const Table& table = code_.tables[routine_.index_table.value()];
    return fmt::format("{} + {}*{}{}[{}]", sum, pointer.column_stride, global ? "(long long)" : "",
                       device_table_name(code_, functions_.prefix(), *routine_.index_table),
                       text_of(row_of(table) + table.place_in_row(*pointer.column)));
  }

  void load_entries() {
    std::vector<std::string> entries;
    for (const Pointer& pointer : routine_.pointers) {
      if (pointer.into_diagonal)
        entries.push_back(fmt::format("{}[{}]", pointer_name(code_, pointer.argument, 0),
                                      offset_text(pointer, pointer.offset, true)));
    }
    body_.array(fmt::format("const {} d[]", intrinsics_.real_type()), entries);
  }

  /// Accesses that differ by a constant share a pointer, which starts at the lowest of them.
  void move_values(Helper direction, const std::string& registers) {
    const bool loads = direction == Helper::Load;
    const std::vector<Transfer>& transfers = loads ? task_.loads : task_.stores;
    const Region& region = loads ? where_.stage.source : where_.stage.target;
    const std::size_t first = loads ? 0 : task_.loads.size();
    const std::span<const Pointer> pointers =
        std::span(routine_.pointers).subspan(first, transfers.size());
    std::vector<std::pair<std::string, Size>> names(transfers.size());
    for (std::size_t i = 0; i < transfers.size(); ++i) {
      if (!names[i].first.empty()) continue;
      std::vector<std::size_t> group;
      Size lowest = pointers[i].offset.constant();
      for (std::size_t j = i; j < transfers.size(); ++j) {
        if (transfers[j].array != transfers[i].array ||
            !same_terms(transfers[j].index, transfers[i].index))
          continue;
        group.push_back(j);
        lowest = std::min(lowest, pointers[j].offset.constant());
      }
      const std::string name = fmt::format("p{}", pointer_count_++);
      body_.line("{}{} *{} = {};", loads ? "const " : "", intrinsics_.real_type(), name,
                 place_of(region, transfers[i].array, pointers[i],
                          pointers[i].offset + (lowest - pointers[i].offset.constant())));
      for (const std::size_t j : group) names[j] = {name, pointers[j].offset.constant() - lowest};
    }
    const bool callers = region.storage == Storage::Input || region.storage == Storage::Output;
    for (std::size_t i = 0; i < transfers.size(); ++i) {
      const auto& [name, offset] = names[i];
      const std::vector<Size>& accesses = transfers[i].accesses;
      if (accesses.size() == 2) {
        uses_.aligned |= callers;
        body_.line("{0}<{1}>({2} + {3}, {4}[{5}], {4}[{6}]);", functions_.helper(direction),
                   callers ? "Aligned" : "true", name, offset, registers, accesses[0], accesses[1]);
      } else if (loads) {
        body_.line("{}[{}] = {}[{}];", registers, accesses[0], name, offset);
      } else {
        body_.line("{}[{}] = {}[{}];", name, offset, registers, accesses[0]);
      }
    }
  }

  void load_scales(int number) {
    const Table& table = code_.tables[number];
    body_.line("const {} *row = {} + ({});", intrinsics_.real_type(),
               device_table_name(code_, functions_.prefix(), number), text_of(row_of(table)));
    body_.line("{} w[{}];", intrinsics_.real_type(), table.row_length());
    for (Size cell = 0; cell < table.row_length(); cell += 2)
      body_.line("{}<true>(row + {}, w[{}], w[{}]);", functions_.helper(Helper::Load),
                 table.place_in_row(cell), cell, cell + 1);
  }

  std::string root_text(const Scale::Root& root) {
    const std::string name = functions_.helper(Helper::Root), a = text_of(root.a),
                      b = text_of(root.b);
    if (root.order <= narrow_limit && magnitude_of(root.a) <= narrow_limit / magnitude_of(root.b))
      return fmt::format("{}<int>((int)(({})*({})), {})", name, a, b, root.order);
    return fmt::format("{0}<long long>((long long)(({1}) % {3})*(({2}) % {3}), {3})", name, a, b,
                       root.order);
  }

  void compute_scales(const Table& table) {
    const auto literal = [&](Real value) {
      return intrinsics_.literal(rounded(value, code_.target.precision));
    };
    for (std::size_t i = 0; i < table.scales.size(); ++i) {
      const Scale& scale = table.scales[i];
      std::string product =
          scale.constant == Complex(1)
              ? ""
              : fmt::format("make_{}2({}, {})", intrinsics_.real_type(),
                            literal(scale.constant.real()), literal(scale.constant.imag()));
      for (const Scale::Root& root : scale.roots)
        product = product.empty() ? root_text(root)
                                  : fmt::format("{}({}, {})", functions_.helper(Helper::Times),
                                                product, root_text(root));
      body_.line("const {}2 z{} = {};", intrinsics_.real_type(), i, product);
    }
    std::vector<std::string> cells;
    for (const auto& [part, scale] : table.cells)
      cells.push_back(fmt::format("z{}.{}", scale, part == Table::Cell::Part::Re ? 'x' : 'y'));
    body_.array(fmt::format("const {} w[]", intrinsics_.real_type()), cells);
  }

  const TaskInBlock& where_;
  const Launch& launch_;
  const Task& task_;
  const Routine& routine_;
  DeviceFunctions& functions_;
  UsedVariables& uses_;
  const Code& code_;
  Intrinsics intrinsics_;
  Size rounds_;
  /// The loaded values of the current round.
  std::string values_;
  CWriter body_;
  int pointer_count_ = 0;
  /// What the body has turned out to need: variables, 64 bits for them, and global memory.
  std::set<Variable> used_;
  bool wide_ = false;
  bool global_ = false;
};

}  // namespace

void emit_task(const TaskInBlock& task, TaskPart part, DeviceFunctions& functions,
               UsedVariables& uses, CWriter& writer) {
  if (part != TaskPart::Rest) {
    const Size rounds = task.task.rounds(task.launch.threads);
    writer.line("{} {}{}[{}]{};", Intrinsics(functions.code().target).real_type(), task.values,
                task.task.loads_ahead && rounds > 1 ? fmt::format("[{}]", rounds) : "",
                task.task.nest.gather.size(), task.task.loads.empty() ? " = {}" : "");
  }
  TaskEmitter emitter(task, functions, uses, writer.depth() + 2);
  if (part != TaskPart::Rest) emitter.load();
  if (part != TaskPart::Loads) emitter.compute_and_store();
  emitter.wrap(writer);
}

std::string base_name(const Code& code, const Region& region, Size array) {
  if (region.is_shared()) return "shared";
  return region.storage == Storage::Work ? "work" : pointer_name(code, region.buffer, array);
}

}  // namespace volute
