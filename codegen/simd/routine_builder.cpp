#include "codegen/simd/routine_builder.hpp"

#include <algorithm>
#include <numeric>

#include "codegen/simd/nonlinear/stored.hpp"
#include "codegen/simd/registers/interleave.hpp"
#include "codegen/simd/registers/order.hpp"
#include "codegen/simd/tables.hpp"
#include "rewrite/schedule/gpu/progressions.hpp"

namespace volute {
namespace {

using OperandReals = std::vector<std::vector<OperandReal>>;

/// The loops along which the rows of a table lie. On a GPU, neighbouring threads read neighbouring
/// rows, so the digits of the tile take the place of the loop over the units.
std::vector<Loop> row_loops(const Routine& routine) {
  std::vector<Loop> loops = routine.loops;
  const auto units = std::ranges::find_if(loops, [&](const Loop& loop) {
    return loop.kind == LoopKind::GpuThreads && loop.variable == count_of(routine.outer);
  });
  loops.insert(units == loops.end() ? loops.begin() : units, routine.outer.begin(),
               routine.outer.end());
  return loops;
}

}  // namespace

void RoutineBuilder::add(const Stage& stage, const LoopNest& nest) {
  schedule_ = stage.schedule;
  const std::vector<Places> sources = places_of(nest, nest.gather, stage.source, false);
  const std::vector<Node> inputs =
      in_registers(stage.source)
          ? registers_[stage.source].load(sources, shuffler_)
          : converted(load(sources, stage.source), decoded, stage.source, nest.width());
  const auto load_operands = [&](const OperandReals& wanted) {
    std::vector<Places> vectors(wanted.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      for (const auto& [id, index] : wanted[i]) vectors[i].push_back(locate(id, 0, index, false));
    }
    return load(vectors);
  };
  const std::vector<Node> outputs = build_codelet(
      nest, stage.schedule, inputs, {builder_, shuffler_, dags_, scales_, load_operands});
  const std::vector<Places> targets = places_of(nest, nest.scatter, stage.target, true);
  if (in_registers(stage.target)) {
    registers_[stage.target].store(targets, outputs);
  } else {
    store_vectors(targets, converted(outputs, encoded, stage.target, nest.width()),
                  stored_type(stage.target), builder_, shuffler_);
  }
}

void RoutineBuilder::add_for_thread(const Stage& stage, const LoopNest& nest) {
  schedule_ = stage.schedule;
  for (const auto& [index, array, accesses] : nest.work.loads)
    routine_.loads.push_back(
        locate(stage.source, array, program_.buffers[stage.source].address(index), false));
  for (const auto& [index, array, accesses] : nest.work.stores)
    routine_.stores.push_back(
        locate(stage.target, array, program_.buffers[stage.target].address(index), true));
  const auto load_operands = [&](const OperandReals& wanted) {
    std::vector<Node> nodes;
    for (const std::vector<OperandReal>& lanes : wanted) {
      nodes.push_back(
          builder_.access(Op::Load, 1, {Routine::entries, count_of(routine_.operands)}));
      routine_.operands.push_back(locate(lanes.front().buffer, 0, lanes.front().index, false));
    }
    return nodes;
  };
  std::vector<Node> inputs;
  for (const Access& access : nest.gather)
    inputs.push_back(access ? builder_.access(Op::Load, 1, {Routine::inputs, count_of(inputs)})
                            : no_node);
  const std::vector<Node> outputs =
      converted(build_codelet(nest, stage.schedule, converted(inputs, decoded, stage.source, 1),
                              {builder_, shuffler_, dags_, scales_, load_operands}),
                encoded, stage.target, 1);
  for (Size access = 0; access < count_of(outputs); ++access) {
    if (nest.scatter[access])
      builder_.access(Op::Store, 1, {Routine::results, access}, outputs[access]);
  }
}

void RoutineBuilder::add_unrolled(const Stage& stage) {
  for (const LoopNest& nest : stage.nests) {
    for_each_iteration(nest.loops, nest.free_variable(), [&](std::span<const Size> values) {
      LoopNest iteration = nest;
      std::vector<std::optional<Index>> lanes(values.size());
      for (Loop& loop : iteration.loops) {
        loop.extent = loop.step;
        lanes[loop.variable] = Index::variable(loop.variable, loop.step) + values[loop.variable];
      }
      substitute(iteration, [&](Variable v) { return lanes[v]; });
      add(stage, iteration);
    });
  }
  registers_[stage.target].commit();
}

Routine RoutineBuilder::finish(std::string label, const std::vector<Loop>& outer,
                               const std::vector<Loop>& loops) {
  const bool gpu = code_.target.is_gpu();
  routine_.label = std::move(label);
  routine_.outer = outer;
  routine_.shared = !gpu && schedule_.has(Parameter::Shared);
  std::ranges::copy_if(loops, std::back_inserter(routine_.loops),
                       [&](const Loop& loop) { return gpu || loop.trips() > 1; });
  const std::vector<Pointer> registers{
      {.memory = 0}, {.memory = 1}, {.memory = 2, .into_diagonal = true}};
  routine_.body = order_instructions(builder_.block(), gpu ? registers : routine_.pointers,
                                     !gpu && schedule_.has(Parameter::LoadsFirst));
  if (!gpu && schedule_.has(Parameter::Interleaved)) {
    const Size window =
        schedule_.amount(Parameter::Interleaved, code_.target.machine->core.queued_instructions);
    routine_.body = interleave_chains(routine_.body, routine_.pointers, window, code_.target);
  }
  // Pruning may have dropped every use of a table.
  const std::vector<Instruction>& body = routine_.body.instructions;
  const auto any_access = [&](auto through) {
    return std::ranges::any_of(body, [&](const Instruction& instruction) {
      return accesses_memory(instruction.op) && through(instruction.address.pointer);
    });
  };
  for (auto& [number, row] : scales_) {
    const int own = Address::table(number);
    if (!any_access([&](int pointer) { return pointer == own; })) continue;
    Table table = finish_table(std::move(row.table), row_loops(routine_), gpu ? 2 : row.width);
    table.by_columns = gpu;
    table.computed =
        gpu && are_computed(table.scales, table.length() * bytes_of(code_.target.precision),
                            schedule_, code_.target.machine->gpu);
    routine_.scale_tables[own] = number_among(std::move(table), code_.tables);
  }
  if (!routine_.scale_tables.empty()) routine_.label += ", with the diagonals next to it";
  if (gpu ? indices_.holds_indices() : any_access([&](int pointer) {
        return pointer >= 0 && routine_.pointers[pointer].is_listed();
      })) {
    indices_.by_columns = gpu;
    routine_.index_table =
        number_among(finish_table(std::move(indices_), row_loops(routine_), 1), code_.tables);
  }
  return std::move(routine_);
}

std::vector<Node> RoutineBuilder::load(const std::vector<Places>& vectors,
                                       std::optional<BufferId> source) {
  const auto readable = [&](Address first, Size length) {
    const Argument& argument = routine_.arguments[routine_.pointers[first.pointer].argument];
    return is_readable(source.value_or(argument.buffer), first, length);
  };
  return load_vectors(vectors, readable, source ? stored_type(*source) : ScalarType::Void, builder_,
                      shuffler_);
}

ScalarType RoutineBuilder::stored_type(BufferId id) const {
  const ScalarType type = program_.buffers[id].type;
  return type == code_.target.precision ? ScalarType::Void : type;
}

std::vector<Node> RoutineBuilder::converted(std::vector<Node> nodes,
                                            Lanes (*convert)(const Lanes&, ScalarType), BufferId id,
                                            Size width) {
  if (code_.target.is_fixed_point() ||
      (code_.target.is_gpu() && is_half(program_.buffers[id].type)))
    return nodes;
  for (Node& node : nodes) {
    if (node != no_node) node = convert({builder_, width, node}, program_.buffers[id].type).node();
  }
  return nodes;
}

bool RoutineBuilder::is_readable(BufferId id, Address first, Size length) const {
  const Buffer& buffer = program_.buffers[id];
  const Index start = bases_[first.pointer].first + first.offset;
  // Between the values of one thread may lie some that another is writing.
  const bool contested = program_.threads > 1 && buffer.storage != Storage::Private &&
                         !buffer.is_diagonal() && (id != Program::input || program_.in_place);
  return buffer.is_solid() && !contested && start.lowest() >= 0 &&
         start.highest() + length <= buffer.footprint();
}

std::vector<Places> RoutineBuilder::places_of(const LoopNest& nest,
                                              const std::vector<Access>& accesses, BufferId id,
                                              bool written) {
  const std::vector<std::vector<Index>> all = addresses(nest, accesses, program_.buffers[id]);
  const std::size_t parts = nest.paired ? 2 : 1;
  std::vector<Places> vectors(all.size() / parts);
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    vectors[i].reserve(parts * nest.lanes.size());
    for (std::size_t place = 0; place < parts * all[parts * i].size(); ++place) {
      const auto [array, address] =
          program_.buffers[id].in_array(all[parts * i + place % parts][place / parts]);
      vectors[i].push_back(in_registers(id) ? Address{0, address.constant()}
                                            : locate(id, array, address, written));
    }
  }
  return vectors;
}

Address RoutineBuilder::locate(BufferId id, Size array, const Index& address, bool written) {
  const BufferId home = program_.home(id);
  std::vector<Argument>& arguments = routine_.arguments;
  auto found = std::ranges::find_if(
      arguments, [&](const Argument& each) { return each.buffer == home && each.array == array; });
  if (found == arguments.end()) found = arguments.insert(found, {home, array, false});
  found->written = found->written || written;
  const auto argument = static_cast<int>(found - arguments.begin());

  const std::optional<ArrayMap>& map = program_.buffers[id].map;
  const std::optional<Division> in_runs =
      map && map->run() > 0 ? std::optional(divide(address, map->run())) : std::nullopt;
  const Index& offset = in_runs ? in_runs->remainder : address;
  const Index runs = in_runs ? in_runs->quotient : 0;
  for (int i = static_cast<int>(bases_.size()) - 1; i >= 0; --i) {
    if (routine_.pointers[i].argument == argument && same_terms(bases_[i].first, offset) &&
        bases_[i].second == runs)
      return {i, offset.constant()};
  }
  bases_.emplace_back(offset - offset.constant(), runs);
  routine_.pointers.push_back({argument, with_column(bases_.back().first), with_column(runs),
                               program_.memory(home), program_.buffers[id].is_diagonal()});
  return {static_cast<int>(bases_.size()) - 1, offset.constant()};
}

Index RoutineBuilder::with_column(const Index& index) {
  Index direct(index.constant()), listed;
  Size stride = 0;
  for (const Term& term : index.terms()) {
    // A GPU's thread divides faster than it loads.
    const bool easy = !term.opaque || (code_.target.is_gpu() && Index(term).is_arithmetic());
    (easy ? direct : listed) += Index(term);
    if (!easy) stride = std::gcd(stride, term.coefficient);
  }
  if (listed.is_constant()) return direct;
  listed = divide(listed, stride).quotient;
  std::vector<Index>& columns = indices_.indices;
  const auto column = static_cast<int>(std::ranges::find(columns, listed) - columns.begin());
  if (column == count_of(columns)) columns.push_back(listed);
  return direct +
         Index::variable(column_variable(column), listed.highest() - listed.lowest() + 1) * stride;
}

}  // namespace volute
