// A program for a processor: a procedure for each routine, and the loops and threads around their
// calls.
#include <fmt/format.h>

#include <algorithm>

#include "codegen/ir/bindings.hpp"
#include "codegen/ir/build.hpp"
#include "codegen/ir/scope.hpp"
#include "codegen/ir/shared_stage.hpp"
#include "codegen/simd/registers/cursors.hpp"
#include "codegen/simd/registers/frame.hpp"

namespace volute::ir {
namespace {

Expr share() { return variable("share", {ScalarType::Offset}); }

Expr spacing_of(BufferId side) {
  return variable(side == Program::input ? "in_spacing" : "out_spacing", {ScalarType::Offset});
}

Expr aligned_from(const Expr& address, Size bytes, const Code& code, const Expr& origin = 0) {
  return operation(Operator::Align, pointer_to(code.target.precision), {address, bytes, origin});
}

Expr aligned_output(const Code& code) {
  return variable("aligned", pointer_to(code.target.precision));
}

/// The definition of aligned_output(), if a buffer has that storage.
Statements choose_aligned_output(const Code& code) {
  const std::vector<Buffer>& buffers = code.program.buffers;
  const auto borrower = std::ranges::find(buffers, Storage::AlignedOutput, &Buffer::storage);
  if (borrower == buffers.end()) return {};
  const Expr out = array_of(code, Program::output, 0), chosen = aligned_output(code);
  const Expr rounded = aligned_from(out, code.target.isa->vector_bytes, code);
  return {
      {Let{chosen, operation(Operator::Select, chosen->type,
                             {equal(rounded, out), out, scratch_of(code) + borrower->offset})}}};
}

std::string name_of(const Routine& routine, const Argument& argument, const Program& program) {
  const auto letter_of = [&](const Argument& each) {
    return each.written ? 'y' : program.buffers[each.buffer].is_diagonal() ? 'd' : 'x';
  };
  const char letter = letter_of(argument);
  const auto alike = std::ranges::count_if(
      routine.arguments, [&](const Argument& each) { return letter_of(each) == letter; });
  return alike == 1 ? std::string{letter}
                    : fmt::format("{}{}", letter, &argument - routine.arguments.data());
}

/// Takes out of an argument's pointers how far the outer loops move them all. The caller adds that,
/// so that routines for like tiles have the same code.
Index take_advance(std::vector<Pointer>& pointers, int argument, const std::vector<Loop>& digits) {
  Index advance;
  for (const Loop& digit : digits) {
    std::set<Size> strides;
    for (const Pointer& pointer : pointers) {
      if (pointer.argument == argument) strides.insert(pointer.offset.stride(digit.variable));
    }
    if (strides.size() == 1 && *strides.begin() > 0)
      advance += Index::variable(digit.variable, digit.extent) * *strides.begin();
  }
  for (Pointer& pointer : pointers) {
    if (pointer.argument == argument) pointer.offset += advance * -1;
  }
  return advance;
}

/// Makes the offsets from each pointer into an array start at 0, and gives what they were less by.
std::map<int, Size> rebase(BasicBlock& block) {
  std::map<int, Size> starts;
  const auto for_each_address = [&](auto visit) {
    for (Instruction& each : block.instructions) {
      if (accesses_memory(each.op) && !each.address.is_in_table())
        visit(each.address,
              starts.try_emplace(each.address.pointer, each.address.offset).first->second);
    }
  };
  for_each_address(
      [](const Address& address, Size& start) { start = std::min(start, address.offset); });
  for_each_address([](Address& address, Size start) { address.offset -= start; });
  return starts;
}

class StageBuilder {
 public:
  StageBuilder(const Code& code, const Tables& tables, Section& section)
      : code_(code),
        program_(code.program),
        tables_(tables),
        section_(section),
        routine_(code.routines.begin()) {}

  Statements build() {
    if (program_.threads == 1) return run(program_.steps);
    return {{Team{program_.threads, 1,
                  Statements{{Let{share(), 0, false}}} + in_rounds(program_.steps)}}};
  }

 private:
  /// In each round all threads run their shares of a step, and then wait for one another.
  Statements in_rounds(const std::vector<Step>& steps) {
    Statements all;
    for (const Step& step : steps) {
      if (const auto* outer = std::get_if<OuterLoop>(&step.value);
          outer != nullptr && outer->is_iteration()) {
        const Expr trip = next_trip();
        all.push_back({For{trip, 0, outer->loop.extent, in_rounds(outer->body)}});
        continue;
      }
      const auto first = routine_;
      for (round_ = 0; round_ < rounds_of(step); ++round_) {
        routine_ = first;
        all.push_back(
            {For{share(), 0, program_.threads, run({&step, 1}, true), LoopKind::Threads}});
      }
    }
    return all;
  }

  /// `divided` says that the steps stand directly between barriers.
  Statements run(std::span<const Step> steps, bool divided = false) {
    Statements all;
    const auto add = [&](const Loop* loop, Statements own) {
      // What has no partition falls to the first thread, in the first round.
      const Size shares = loop != nullptr ? loop->partition.shares() : 1;
      if (divided && round_ >= (loop != nullptr ? loop->partition.rounds() : 1)) return;
      all += when(divided && shares < program_.threads ? less(share(), shares) : 1, std::move(own));
    };
    for (const Step& step : steps) {
      const auto* outer = std::get_if<OuterLoop>(&step.value);
      if (outer != nullptr && outer->loop.kind != LoopKind::Unrolled) {
        const Expr trip = next_trip();
        const auto [first, last] =
            range_of({&outer->loop, 1}).value_or(Range(0, outer->loop.extent));
        Statements body = outer_.as_digits(trip, outer->digits, 'j');
        add(threaded_loop({&outer->loop, 1}),
            {{For{trip, first, last, std::move(body += run(outer->body))}}});
        continue;
      }
      for (Size left = outer != nullptr ? 1 : count_of(std::get<Stage>(step.value).nests); left > 0;
           --left, ++routine_)
        add(threaded_loop(routine_->loops), call(*routine_));
    }
    return all;
  }

  Expr next_trip() { return variable(fmt::format("trip{}", outer_loops_++), {ScalarType::Offset}); }

  /// The trips of the current share in the current round, if threads divide one of the loops.
  std::optional<Range> range_of(std::span<const Loop> loops) {
    const Loop* loop = threaded_loop(loops);
    if (loop == nullptr) return std::nullopt;
    const auto& [bounds, held_back] = loop->partition;
    const auto [known, is_new] = bounds_.try_emplace(bounds);
    if (is_new)
      known->second = section_.add("bounds", ScalarType::Offset,
                                   {{}, count_of(bounds), {bounds.begin(), bounds.end()}});
    const Expr end = known->second[share() + 1];
    return round_ == 0 ? Range(known->second[share()], end - held_back)
                       : Range(end - held_back, end);
  }

  [[nodiscard]] Expr start_of(const Argument& argument) const {
    const Buffer& buffer = program_.buffers[argument.buffer];
    if (buffer.storage == Storage::Work) return scratch_of(code_) + buffer.offset;
    if (buffer.storage == Storage::AlignedOutput) return aligned_output(code_);
    if (buffer.storage == Storage::Private)
      return scratch_of(code_) + (buffer.pitch * share() + buffer.offset);
    return array_of(code_, buffer.storage == Storage::Output ? Program::output : argument.buffer,
                    argument.array);
  }

  Statements call(const Routine& routine) {
    if (routine.body.instructions.empty()) return {};
    if (can_be_shared(routine, code_)) {
      std::vector<Expr> arrays;
      for (const Argument& each : routine.arguments) arrays.push_back(start_of(each));
      return call_shared_stage(routine, code_, arrays, tables_.arrays, section_);
    }
    Bindings bindings;
    Scope scope(ScalarType::Offset);
    const std::vector<Address> cursors = cursors_of(routine, code_);
    const std::span<const Loop> loops =
        std::span(routine.loops).first(routine.loops.size() - (cursors.empty() ? 0 : 1));
    Statements body = scope.enter(loops);
    if (!cursors.empty()) scope.bind(routine.loops.back().variable, 0);
    std::vector<Pointer> pointers = routine.pointers;
    std::vector<std::pair<Expr, Expr>> arrays;
    for (const Argument& each : routine.arguments) {
      const std::string name = name_of(routine, each, program_);
      const Expr start =
          start_of(each) +
          outer_(take_advance(pointers, static_cast<int>(arrays.size()), routine.outer));
      const Expr array =
          bindings.add(name, pointer_to(program_.buffers[each.buffer].type, each.written), start);
      const Expr given =
          bindings.add(name + "_spacing", {ScalarType::Offset}, spacing_of(each.buffer));
      arrays.emplace_back(array, variable(name + 's', given->type));
      body.push_back(
          {Let{arrays.back().second, operation(Operator::Unhoisted, given->type, {given})}});
    }
    for (const Loop& digit : routine.outer)
      scope.bind(digit.variable, bindings.add(fmt::format("j{}", &digit - routine.outer.data()),
                                              {ScalarType::Offset}, outer_.counter(digit)));
    const auto current_row = [&](int table, const std::string& row, const std::string& whole) {
      const Type type = pointer_to(tables_.arrays[table]->type.scalar, false);
      body.push_back({Let{variable(row, type), bindings.add(whole, type, tables_.arrays[table]) +
                                                   scope.row_of(code_.tables[table])}});
      return variable(row, type);
    };
    RunCodelet codelet{code_.target, routine.body, {}};
    for (const auto& [pointer, table] : routine.scale_tables) {
      const std::string suffix = pointer == Address::table(0) ? "" : std::to_string(-pointer);
      codelet.pointers[pointer] = current_row(table, 'w' + suffix, "scales" + suffix);
    }
    if (routine.index_table)
      scope.column = [at = current_row(*routine.index_table, "at", "indices")](int column) {
        return at[column];
      };
    body += point(codelet, pointers, arrays, scope);
    body += cursors.empty() ? Statements{{std::move(codelet)}}
                            : with_cursors(std::move(codelet), routine, cursors);

    // A routine that stands apart is one trip, and its loops are the caller's.
    const bool apart = stands_apart(routine, code_);
    std::optional<Range> range = range_of(routine.loops);
    for (const Loop& loop : apart ? routine.loops : std::vector<Loop>{})
      bindings.add(scope.counter(loop)->name, {ScalarType::Offset}, scope.counter(loop));
    if (range && !apart)
      range = {bindings.add("first", {ScalarType::Offset}, range->first),
               bindings.add("last", {ScalarType::Offset}, range->second)};
    const Callee stage = section_.add_once(
        {.name = "stage",
         .parameters = bindings.parameters,
         .body = apart ? std::move(body) : scope.repeat(loops, std::move(body), range),
         .isa = code_.target.isa,
         .inlining = apart || code_.target.isa->gathers ? Procedure::Inlining::Never
                                                        : Procedure::Inlining::Usual,
         .computes = routine.label});
    const Statements own{{stage(bindings.arguments)}};
    return apart ? scope.repeat(routine.loops, own, range) : own;
  }

  /// The innermost loop around a codelet whose pointers are those of the first trip.
  [[nodiscard]] Statements with_cursors(RunCodelet codelet, const Routine& routine,
                                        const std::vector<Address>& cursors) const {
    Statements definitions, advances;
    const std::map<int, Expr> pointers = std::exchange(codelet.pointers, {});
    const std::optional<int> spills = codelet.spills;
    for (std::size_t i = 0; i < codelet.block.instructions.size(); ++i) {
      Instruction& each = codelet.block.instructions[i];
      if (!accesses_memory(each.op)) continue;
      const Address own = routine.body.instructions[i].address;
      const auto cursor = std::ranges::upper_bound(cursors, own) - 1;
      const auto number = static_cast<int>(cursor - cursors.begin());
      const Size offset = own.offset - cursor->offset;
      if (own.pointer == spills) codelet.spills = number;
      if (!codelet.pointers.contains(number)) {
        const Expr start = pointers.at(own.pointer) + (each.address.offset - offset),
                   named = codelet.pointers[number] =
                       variable(fmt::format("c{}", number), start->type);
        definitions.push_back({Let{named, start, false}});
        if (const Size step = routine.step_of(own.pointer, code_.tables); step != 0)
          advances.push_back({operation(Operator::Advance, named->type, {named, step})});
      }
      each.address = {number, offset};
    }
    return std::move(definitions) +
           Statements{{For{variable("n", {ScalarType::Offset}), 0, routine.loops.back().trips(),
                           Statements{{std::move(codelet)}} + std::move(advances)}}};
  }

  /// Gives a codelet its pointers, each to the lowest address that it reaches, and defines their
  /// variables. Those that the index table moves have none, so that they need no register for long.
  static Statements point(RunCodelet& codelet, const std::vector<Pointer>& pointers,
                          const std::vector<std::pair<Expr, Expr>>& arrays, const Scope& scope) {
    Statements definitions;
    const std::map<int, Size> starts = rebase(codelet.block);
    for (const auto& [number, start] : starts) {
      const Pointer& pointer = pointers[number];
      const auto& [array, spacing] = arrays[pointer.argument];
      if (pointer.for_spills) codelet.spills = number;
      // Those that lie whole spacings apart count from the first of them.
      const auto& [first, first_start] = *std::ranges::find_if(starts, [&](const auto& each) {
        const Pointer& other = pointers[each.first];
        return other.argument == pointer.argument && other.offset == pointer.offset &&
               same_terms(other.runs, pointer.runs);
      });
      const Expr named = variable(fmt::format("p{}", first), array->type);
      const Expr whole = array + (scope(pointer.runs) * spacing + scope(pointer.offset + start));
      if (first == number) definitions.push_back({Let{named, whole}});
      codelet.pointers[number] =
          pointer.is_listed() ? whole
                              : named + (scope(pointer.runs - pointers[first].runs) * spacing +
                                         (start - first_start));
    }
    return definitions;
  }

  const Code& code_;
  const Program& program_;
  const Tables& tables_;
  Section& section_;
  std::vector<Routine>::const_iterator routine_;
  /// The digits of the outer loops.
  Scope outer_{ScalarType::Offset};
  int outer_loops_ = 0;
  int round_ = 0;
  std::map<std::vector<Size>, Expr> bounds_;
};

}  // namespace

Statements place_scratch(const Code& code) {
  const Size line = code.target.line_bytes();
  const Expr scratch = scratch_of(code),
             start = aligned_from(work(), line, code) + code.program.computed_length;
  Statements definitions;
  for (BufferId id = 0; id < count_of(code.program.buffers); ++id) {
    if (const Buffer& buffer = code.program.buffers[id]; buffer.storage == Storage::Computed)
      definitions.push_back(
          {Let{array_of(code, id, 0), aligned_from(work(), line, code) + buffer.offset}});
  }
  if (!code.program.staggers_scratch)
    return std::move(definitions) + Statements{{Let{scratch, start}}};
  // The scratch starts a little more than half a page after the output. That distance is an odd
  // number of lines, so that strides of a power of two do not undo it.
  constexpr Size lines_past_half = 5;
  const Size page = code.target.machine->caches.page_bytes;
  const Size lead = (page / 2 / line - lines_past_half) * code.target.line();
  const Expr work_line = variable("work_line", scratch->type),
             out_line = variable("out_line", scratch->type);
  return std::move(definitions) +
         Statements{{Let{work_line, start + lead}},
                    {Let{out_line, aligned_from(array_of(code, Program::output, 0), line, code)}},
                    {Let{scratch, aligned_from(work_line, page, code, out_line) - lead}}};
}

Statements compute_diagonals(const Code& code, const Tables& tables) {
  const Expr rest =
      aligned_from(work(), code.target.line_bytes(), code) + code.program.computed_length;
  Statements calls;
  for (std::size_t i = 0; i < code.computed.size(); ++i) {
    const std::vector<Expr> arguments{array_of(code, code.computed[i].array, 0),
                                      array_of(code, code.computed[i].entries, 0), 0, 0, rest};
    calls += code.target.is_gpu() ? attempt(tables.diagonals[i](arguments + std::vector{stream()}))
                                  : Statements{{tables.diagonals[i](arguments)}};
  }
  return calls;
}

Callee add_transform(const Code& code, const Tables& tables, const std::string& name,
                     Procedure::Role role, Section& section) {
  const std::vector<Expr> spacings{spacing_of(Program::input), spacing_of(Program::output)};
  const bool has_spacings = role != Procedure::Role::EntryPoint;
  Callee callee = section.add(
      {name,
       arrays_of(code) + (has_spacings ? spacings : std::vector<Expr>{}) + std::vector{work()},
       place_scratch(code) + compute_diagonals(code, tables) + choose_aligned_output(code) +
           StageBuilder(code, tables, section).build(),
       ScalarType::Void, role, code.target.isa});
  if (!has_spacings) callee.takes.insert(callee.takes.end() - 1, spacings.size(), false);
  return callee;
}

}  // namespace volute::ir
