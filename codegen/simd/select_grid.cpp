#include "codegen/simd/select_grid.hpp"

#include <algorithm>
#include <numeric>

#include "codegen/simd/codelet.hpp"
#include "codegen/simd/order.hpp"
#include "codegen/simd/tables.hpp"

namespace volute {
namespace {

/// A larger table of twiddles does not stay in a multiprocessor's cache.
constexpr Size largest_cached_table = Size{128} << 10;

/// A thread divides faster than it loads, so only powers and listed orders go into the table.
Pointer pointer_for(const Index& index, Table& indices) {
  Index arithmetic(index.constant()), listed;
  Size stride = 0;
  for (const Term& term : index.terms()) {
    const bool easy = Index(term).is_arithmetic();
    (easy ? arithmetic : listed) += Index(term);
    if (!easy) stride = std::gcd(stride, term.coefficient);
  }
  if (listed.is_constant()) return {.offset = arithmetic};
  listed = divide(listed, stride).quotient;
  std::vector<Index>& columns = indices.indices;
  const auto column =
      static_cast<int>(std::find(columns.begin(), columns.end(), listed) - columns.begin());
  if (column == count_of(columns)) columns.push_back(listed);
  return {.offset = arithmetic, .column = column, .column_stride = stride};
}

bool is_computable(const Scale& scale) {
  return scale.entries.empty() &&
         std::all_of(scale.roots.begin(), scale.roots.end(), [](const Scale::Root& root) {
           return root.a.is_arithmetic() && root.b.is_arithmetic();
         });
}

/// The codelet, from one array of registers to another.
BasicBlock body_of(const Task& task, Schedule schedule, const CodeletContext& context) {
  std::vector<Node> inputs;
  for (const Access& access : task.nest.gather)
    inputs.push_back(access ? context.builder.access(Op::Load, 1, {0, count_of(inputs)}) : no_node);
  const std::vector<Node> outputs = build_codelet(task.nest, schedule, inputs, context);
  for (Size access = 0; access < count_of(outputs); ++access) {
    if (task.nest.scatter[access])
      context.builder.access(Op::Store, 1, {1, access}, outputs[access]);
  }
  return order_instructions(context.builder.block(),
                            {{.memory = 0}, {.memory = 1}, {.memory = 2, .into_diagonal = true}},
                            false);
}

void add_scales(Table row, Schedule schedule, Routine& routine, Code& code) {
  row.by_columns = true;
  std::vector<Table> alone;
  finish_table(row, routine.loops, 2, alone);
  const bool large =
      alone.front().length() * bytes_of(code.target.precision) > largest_cached_table;
  if ((schedule.has(Choice::Tableless) || (large && schedule.has(Choice::Computed))) &&
      std::all_of(row.scales.begin(), row.scales.end(), is_computable)) {
    routine.roots = std::move(alone.front());
  } else {
    routine.scale_tables[Address::table(0)] =
        finish_table(std::move(row), routine.loops, 2, code.tables);
  }
  routine.label += ", with the diagonals next to it";
}

Routine routine_for(const BlockStage& stage, const Task& task, Code& code, DagCache& dags) {
  BlockBuilder builder(code.target);
  Shuffler shuffler(builder);
  std::map<int, ScaleRow> scales;
  Routine routine{.label = stage.label, .loops = task.nest.loops};
  std::vector<DiagonalReal> entries;
  const auto load_diagonals = [&](const std::vector<std::vector<DiagonalReal>>& wanted) {
    std::vector<Node> nodes;
    for (const std::vector<DiagonalReal>& lanes : wanted) {
      nodes.push_back(builder.access(Op::Load, 1, {2, count_of(entries)}));
      entries.push_back(lanes.front());
    }
    return nodes;
  };
  routine.body = body_of(task, stage.schedule,
                         {builder, shuffler, dags, scales, code.buffers, load_diagonals});
  const std::vector<Instruction>& body = routine.body.instructions;
  if (std::any_of(body.begin(), body.end(),
                  [](const Instruction& each) { return each.address.is_in_table(); }))
    add_scales(std::move(scales.at(0).table), stage.schedule, routine, code);

  Table indices{.by_columns = true};
  for (const std::vector<Transfer>* side : {&task.loads, &task.stores}) {
    for (const Transfer& transfer : *side)
      routine.pointers.push_back(pointer_for(transfer.index, indices));
  }
  for (const auto& [id, index] : entries) {
    Pointer& pointer = routine.pointers.emplace_back(pointer_for(index, indices));
    pointer.argument = id;
    pointer.into_diagonal = true;
  }
  if (indices.holds_indices())
    routine.index_table = finish_table(std::move(indices), routine.loops, 1, code.tables);
  return routine;
}

}  // namespace

Code select_instructions(Grid grid, const Arrays& arrays, const Target& target, DagCache& dags) {
  Code code{.target = target, .work_length = grid.work_length};
  for (const ArrayMap& map : {arrays.in, arrays.out})
    code.buffers.push_back({.length = map.arrays() * map.length, .domain = map.domain, .map = map});
  add_diagonals(code.buffers, arrays.diagonals);
  for (const auto& [launch, count] : launches_of(grid)) {
    for (const BlockStage& stage : launch->stages) {
      for (const Task& task : stage.tasks) {
        code.routines.push_back(routine_for(stage, task, code, dags));
        code.routines.back().calls = count;
      }
    }
  }
  code.grid = std::move(grid);
  return code;
}

}  // namespace volute
