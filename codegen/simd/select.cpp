#include "codegen/simd/select.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "codegen/simd/codelet.hpp"
#include "codegen/simd/memory.hpp"
#include "codegen/simd/order.hpp"
#include "codegen/simd/prefetch.hpp"
#include "codegen/simd/spill.hpp"

namespace volute {
namespace {

/// Collects iterations of loop nests into the body of one routine.
class RoutineBuilder {
 public:
  /// `reach` holds how many reals each buffer has from where the routine finds it.
  RoutineBuilder(const Program& program, const std::vector<Size>& reach, const Target& target,
                 DagCache& dags)
      : program_(program), reach_(reach), dags_(dags), builder_(target), shuffler_(builder_) {}

  /// One iteration, in terms of the loop nest's variables.
  void add(const Stage& stage, const LoopNest& nest) {
    loads_first_ = stage.schedule.has(Choice::LoadsFirst);
    const std::vector<Places> sources = places_of(nest, nest.gather, stage.source, false);
    const std::vector<Node> inputs = in_registers(stage.source)
                                         ? registers_[stage.source].load(sources, shuffler_)
                                         : load(sources, stage.source);
    const std::vector<Node> outputs =
        build_codelet(nest, stage.schedule, inputs,
                      {builder_, shuffler_, dags_, scales_, program_.buffers,
                       [&](const auto& wanted) { return load_diagonals(wanted); }});
    const std::vector<Places> targets = places_of(nest, nest.scatter, stage.target, true);
    if (in_registers(stage.target)) {
      registers_[stage.target].store(targets, outputs);
    } else {
      store_vectors(targets, outputs, builder_, shuffler_);
    }
  }

  /// Every iteration of every loop nest.
  void add_unrolled(const Stage& stage) {
    for (const LoopNest& nest : stage.nests) {
      for_each_iteration(nest.loops, nest.free_variable(), [&](std::span<const Size> values) {
        LoopNest iteration = nest;
        std::vector<Index> lanes(values.size());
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

  /// `nest` gives the loops around the body.
  Routine finish(std::string label, const LoopNest& nest, std::vector<Table>& tables) {
    std::vector<Loop> loops = nest.loops;
    std::erase_if(loops, [](const Loop& loop) { return loop.trips() == 1; });
    routine_.label = std::move(label);
    routine_.body = order_instructions(builder_.block(), routine_.pointers, loads_first_);
    // Pruning may have dropped every use of a table.
    const std::vector<Instruction>& body = routine_.body.instructions;
    const auto any_access = [&](auto through) {
      return std::any_of(body.begin(), body.end(), [&](const Instruction& instruction) {
        return accesses_memory(instruction.op) && through(instruction.address.pointer);
      });
    };
    std::vector<Loop> all_loops = loops;
    if (nest.tile && scales_depend_on(nest, nest.tile->variable))
      all_loops.insert(all_loops.begin(), *nest.tile);
    for (auto& [number, row] : scales_) {
      const int own = Address::table(number);
      if (!any_access([&](int pointer) { return pointer == own; })) continue;
      routine_.scale_tables[own] = finish_table(std::move(row.table), all_loops, row.width, tables);
    }
    if (!routine_.scale_tables.empty()) routine_.label += ", with the diagonals next to it";
    if (any_access(
            [&](int pointer) { return pointer >= 0 && routine_.pointers[pointer].column; })) {
      routine_.index_table = finish_table(std::move(indices_), all_loops, 1, tables);
    }
    if (nest.tile) {
      const Variable tile = nest.tile->variable;
      const std::vector<int> own = routine_.tables();
      const auto by_tiles = [&](int table) {
        return !tables[table].loops.empty() && tables[table].loops.front().variable == tile;
      };
      if (std::any_of(own.begin(), own.end(), by_tiles) || any_access([&](int pointer) {
            return pointer >= 0 && routine_.pointers[pointer].offset.depends_on(tile);
          }))
        routine_.tile = tile;
    }
    routine_.loops = std::move(loops);
    routine_.partition = nest.partition;
    return std::move(routine_);
  }

 private:
  [[nodiscard]] bool in_registers(BufferId id) const {
    return program_.buffers[id].storage == Storage::Registers;
  }

  /// From the source of a stage, or else from run-time diagonals.
  std::vector<Node> load(const std::vector<Places>& vectors, std::optional<BufferId> source = {}) {
    const auto readable = [&](Address first, Size length) {
      const Argument& argument = routine_.arguments[routine_.pointers[first.pointer].argument];
      return is_readable(source.value_or(argument.buffer), first, length);
    };
    return load_vectors(vectors, readable, builder_, shuffler_);
  }

  std::vector<Node> load_diagonals(const std::vector<std::vector<DiagonalReal>>& wanted) {
    std::vector<Places> vectors(wanted.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      for (const auto& [id, index] : wanted[i]) vectors[i].push_back(address_of(id, index, false));
    }
    return load(vectors);
  }

  std::vector<Places> places_of(const LoopNest& nest, const std::vector<Access>& accesses,
                                BufferId id, bool written) {
    const std::vector<std::vector<Index>> all = addresses(nest, accesses, program_.buffers[id]);

    const std::size_t parts = nest.paired ? 2 : 1;
    std::vector<Places> vectors(all.size() / parts);
    for (std::size_t i = 0; i < vectors.size(); ++i) {
      for (std::size_t place = 0; place < parts * all[parts * i].size(); ++place) {
        const Index& index = all[parts * i + place % parts][place / parts];
        vectors[i].push_back(address_of(id, index, written));
      }
    }
    return vectors;
  }

  Address address_of(BufferId id, const Index& index, bool written) {
    if (in_registers(id)) return {0, index.constant()};
    const std::optional<ArrayMap>& map = program_.buffers[id].map;
    const Size array = map && map->split && index.lowest() >= map->length ? 1 : 0;
    return {pointer_for(argument_for(program_.home(id), array, written), index),
            index.constant() - (array == 0 ? 0 : map->length)};
  }

  [[nodiscard]] bool is_readable(BufferId id, Address first, Size length) const {
    const Buffer& buffer = program_.buffers[id];
    const Index start = bases_[first.pointer] - bases_[first.pointer].constant() + first.offset;
    // Between the values of one thread may lie some that another is writing.
    const bool contested = program_.threads > 1 && buffer.storage != Storage::Private &&
                           buffer.storage != Storage::Diagonal &&
                           (id != Program::input || program_.in_place);
    return buffer.is_solid() && !contested && start.lowest() >= 0 &&
           start.highest() + length <= reach_[id];
  }

  int argument_for(BufferId home, Size array, bool written) {
    std::vector<Argument>& arguments = routine_.arguments;
    auto found = std::find_if(arguments.begin(), arguments.end(), [&](const Argument& a) {
      return a.buffer == home && a.array == array;
    });
    if (found == arguments.end()) found = arguments.insert(found, {home, array, false});
    found->written = found->written || written;
    return static_cast<int>(found - arguments.begin());
  }

  /// Indices that differ by a constant share a pointer.
  int pointer_for(int argument, const Index& index) {
    for (int i = static_cast<int>(bases_.size()) - 1; i >= 0; --i) {
      if (routine_.pointers[i].argument == argument && same_terms(bases_[i], index)) return i;
    }
    Index affine, opaque;
    Size column_stride = 0;
    for (const Term& term : index.terms()) {
      (term.opaque ? opaque : affine) += Index(term);
      if (term.opaque) column_stride = std::gcd(column_stride, term.coefficient);
    }
    std::optional<int> column;
    if (!opaque.is_constant()) {
      opaque = divide(opaque, column_stride).quotient;
      std::vector<Index>& columns = indices_.indices;
      column =
          static_cast<int>(std::find(columns.begin(), columns.end(), opaque) - columns.begin());
      if (*column == count_of(columns)) columns.push_back(opaque);
    }
    const BufferId buffer = routine_.arguments[argument].buffer;
    routine_.pointers.push_back(
        {argument, affine, column, column_stride,
         program_.in_place && buffer == Program::input ? Program::output : buffer,
         program_.buffers[buffer].storage == Storage::Diagonal});
    bases_.push_back(index);
    return static_cast<int>(bases_.size()) - 1;
  }

  const Program& program_;
  const std::vector<Size>& reach_;
  DagCache& dags_;
  BlockBuilder builder_;
  Shuffler shuffler_;
  Routine routine_;
  /// An index for each of the routine's pointers.
  std::vector<Index> bases_;
  std::map<int, ScaleRow> scales_;
  Table indices_;
  bool loads_first_ = false;
  std::map<BufferId, RegisterFile> registers_;
};

class Selector {
 public:
  Selector(const Program& program, const Target& target, DagCache& dags)
      : program_(program),
        dags_(dags),
        code_{target, program.buffers, program.threads, program.work_length,
              program.private_length} {}

  Code run() {
    Surroundings outermost;
    for (const Buffer& buffer : program_.buffers) outermost.reach.push_back(buffer.footprint());
    code_.statements = statements_of(program_.steps, outermost);
    spill_to_scratch(code_);
    return std::move(code_);
  }

 private:
  /// What the outer loops around a step amount to.
  struct Surroundings {
    /// How many reals each buffer has from where the step finds it.
    std::vector<Size> reach;
    Size calls = 1;
    double load = 1;
    /// Whether one of them goes through blocks or tiles.
    bool in_block = false;
  };

  std::vector<Statement> statements_of(const std::vector<Step>& steps, const Surroundings& around) {
    std::vector<Statement> statements;
    for (const Step& step : steps) {
      if (!around.in_block) warm_.clear();
      std::vector<Statement> own =
          std::visit([&](const auto& each) { return select(each, around); }, step.value);
      const auto* outer_loop = std::get_if<OuterLoop>(&step.value);
      if (program_.threads > 1 && !around.in_block &&
          (outer_loop == nullptr || !outer_loop->is_iteration())) {
        statements.push_back({Phase{rounds_of(step), std::move(own)}});
      } else {
        std::move(own.begin(), own.end(), std::back_inserter(statements));
      }
    }
    return statements;
  }

  std::vector<Statement> select(const Stage& stage, const Surroundings& around) {
    std::vector<Statement> calls;
    for (const LoopNest& nest : stage.nests) {
      RoutineBuilder builder(program_, around.reach, code_.target, dags_);
      builder.add(stage, nest);
      calls.push_back(call(builder.finish(stage.label, nest, code_.tables), around));
      if (code_.target.lanes() == 1 || code_.input().variable_stride) continue;
      if (stage.schedule.has(Choice::Prefetch)) add_prefetches(code_.routines.back(), code_.target);
      for (const BufferId side : {stage.source, stage.target}) {
        if (stage.schedule.has(Choice::Ahead) && program_.buffers[side].map)
          prefetch_next_array(code_.routines.back(), side, code_);
      }
    }
    warm_.insert({program_.home(stage.source), program_.home(stage.target)});
    return calls;
  }

  std::vector<Statement> select(const OuterLoop& outer_loop, Surroundings around) {
    if (outer_loop.unrolled) {
      RoutineBuilder builder(program_, around.reach, code_.target, dags_);
      std::string label;
      for (const Stage* each : stages_of(outer_loop.body)) {
        builder.add_unrolled(*each);
        label += (label.empty() ? "" : ", then ") + each->label;
      }
      return {call(builder.finish(label, {}, code_.tables), around)};
    }
    Repetition repetition{outer_loop.count, {}, outer_loop.partition};
    const bool outermost = !around.in_block && !outer_loop.is_iteration();
    for (BufferId id = 0; outermost && id < count_of(program_.buffers); ++id) warm_.insert(id);
    for (const auto& [id, advance] : outer_loop.advances) {
      repetition.advances.emplace_back(program_.home(id), advance);
      around.reach[id] -= advance.highest();
      if (outermost) warm_.erase(program_.home(id));
    }
    around.calls *= outer_loop.count;
    around.load *= outer_loop.partition ? outer_loop.partition->load() : 1;
    around.in_block = around.in_block || outermost;
    repetition.body = statements_of(outer_loop.body, around);
    return {{std::move(repetition)}};
  }

  Statement call(Routine routine, const Surroundings& around) {
    routine.calls = around.calls;
    routine.load = around.load * (routine.partition ? routine.partition->load() : 1);
    for (Argument& argument : routine.arguments) argument.cold = !warm_.contains(argument.buffer);
    code_.routines.push_back(std::move(routine));
    return {static_cast<int>(code_.routines.size()) - 1};
  }

  const Program& program_;
  DagCache& dags_;
  Code code_;
  /// The buffers that the current trip of the outermost loop has touched, or that all trips reuse.
  std::set<BufferId> warm_;
};

}  // namespace

Code select_instructions(const Program& program, const Target& target, DagCache& dags) {
  return Selector(program, target, dags).run();
}

}  // namespace volute
