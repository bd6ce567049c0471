#include "codegen/c/emit_calls.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "codegen/c/emit_routine.hpp"
#include "codegen/c/emit_tables.hpp"
#include "codegen/c/intrinsics.hpp"
#include "codegen/ir/function.hpp"
#include "formula/text/print.hpp"

namespace volute {
namespace {

class CallEmitter {
 public:
  CallEmitter(const Code& code, const std::string& prefix, std::vector<std::string> tables,
              Builds builds, Definitions& definitions, CWriter& writer)
      : code_(code),
        prefix_(prefix),
        tables_(std::move(tables)),
        builds_(builds),
        definitions_(definitions),
        writer_(writer),
        positions_(code.buffers.size()) {}

  std::string run() {
    if (code_.threads > 1) {
      calls_.openmp(
          fmt::format("parallel num_threads({}) if (VOLUTE_HAS_THREADS())", code_.threads));
      calls_.open("/* Any number of threads can run the {} shares. */", code_.threads);
      // MSVC's OpenMP for C takes no declaration in the head of a loop.
      calls_.line("int share;");
    }
    emit(code_.statements);
    if (code_.threads > 1) calls_.close();

    CWriter head(1);
    for (const auto& [bounds, name] : bounds_) {
      std::vector<std::string> items;
      for (const Size bound : bounds) items.push_back(std::to_string(bound));
      head.array(fmt::format("static const ptrdiff_t {}[]", name), items);
    }
    for (const std::string& parameter : parameters()) {
      if (!used_.contains(parameter)) head.line("(void){};", parameter);
    }
    if (used_.contains("scratch")) {
      head.line("{0} *scratch = ({0} *)((char *)work + (0 - (uintptr_t)work) % {1});",
                Intrinsics(code_.target).real_type(), Caches::line_bytes);
    } else {
      head.line("(void)work;");
    }
    if (has_loops_) head.line("VOLUTE_HAS_EFFECTS();");
    return head.text() + calls_.text();
  }

 private:
  [[nodiscard]] std::vector<std::string> parameters() const {
    std::vector<std::string> names;
    for (Size array = 0; array < code_.input().arrays(); ++array)
      names.push_back(pointer_name(code_, Program::input, array));
    for (const BufferId id : code_.diagonals()) names.push_back(pointer_name(code_, id, 0));
    if (code_.input().variable_stride) names.insert(names.end(), {"in_stride", "out_stride"});
    return names;
  }

  void emit(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements)
      std::visit([&](const auto& each) { emit(each); }, statement.value);
  }

  void emit(const Phase& phase) {
    has_loops_ = true;
    for (round_ = 0; round_ < phase.rounds; ++round_) {
      // The end of the region is a barrier too.
      const bool last = &phase == std::get_if<Phase>(&code_.statements.back().value) &&
                        round_ + 1 == phase.rounds;
      calls_.openmp(last ? "for schedule(static, 1) nowait" : "for schedule(static, 1)");
      calls_.open("for (share = 0; share < {}; ++share)", code_.threads);
      for (const Statement& statement : phase.body) emit_share(statement);
      calls_.close();
    }
  }

  void emit_share(const Statement& statement) {
    const int* routine = std::get_if<int>(&statement.value);
    const std::optional<ThreadPartition>& partition =
        routine != nullptr ? code_.routines[*routine].partition
                           : std::get<Repetition>(statement.value).partition;
    if (round_ >= (partition ? partition->rounds() : 1)) return;
    const Size shares = partition ? partition->shares() : 1;
    if (shares < code_.threads) calls_.open("if (share < {})", shares);
    std::visit([&](const auto& each) { emit(each); }, statement.value);
    if (shares < code_.threads) calls_.close();
  }

  /// The first trip of the current share in the current round, and the one after its last.
  std::pair<std::string, std::string> range_of(const ThreadPartition& partition) {
    const std::string& name =
        bounds_.try_emplace(partition.bounds, fmt::format("bounds{}", bounds_.size()))
            .first->second;
    const std::string end = name + "[share + 1]";
    const std::string seam =
        partition.held_back > 0 ? fmt::format("{} - {}", end, partition.held_back) : end;
    return round_ == 0 ? std::pair(name + "[share]", seam) : std::pair(seam, end);
  }

  void emit(const Repetition& repetition) {
    has_loops_ = true;
    const std::vector<Index> outside = positions_;
    Index trip = Index::variable(depth_, repetition.count);
    for (const auto& [id, advance] : repetition.advances)
      positions_[id] = outside[id] + advance.substitute([&](Variable) { return trip; });
    const auto [first, last] = repetition.partition ? range_of(*repetition.partition)
                                                    : std::pair<std::string, std::string>(
                                                          "0", std::to_string(repetition.count));
    calls_.open("for (ptrdiff_t i{0} = {1}; i{0} < {2}; ++i{0})", depth_++, first, last);
    emit(repetition.body);
    calls_.close();
    --depth_;
    positions_ = outside;
  }

  void emit(int number) {
    const Routine& routine = code_.routines[number];
    if (routine.body.instructions.empty()) return;
    has_loops_ = has_loops_ || !routine.loops.empty();
    const RoutineText function = routine_text(code_, routine, builds_);
    const auto [known, is_new] =
        names_.try_emplace(function.text, fmt::format("{}_stage{}", prefix_, names_.size()));
    if (is_new) {
      const std::size_t body = function.text.find(" {");
      known->second = definitions_.define(
          {target_preamble(code_),
           (function.is_one_trip ? "VOLUTE_NOINLINE " : "") + target_attribute(code_), "void",
           function.text.substr(0, body), function.text.substr(body)},
          known->second, routine.label, writer_);
    }
    std::vector<std::string> arguments;
    for (const auto& [argument, strided] : function.arguments) {
      arguments.push_back(place_of(argument));
      if (strided) arguments.push_back(stride_of(argument.buffer));
    }
    for (const int table : routine.tables()) arguments.push_back(tables_[table]);
    // The loop over the tiles is the outermost.
    if (routine.tile) arguments.emplace_back("i0");
    const int outside = calls_.depth();
    const auto [first, last] =
        routine.partition ? range_of(*routine.partition) : std::pair<std::string, std::string>();
    if (function.is_one_trip) {
      for (const Loop& loop : routine.loops) {
        const bool shared = routine.partition && routine.partition->variable == loop.variable;
        calls_.open_loop(loop, false, shared ? first : "0", shared ? last : "");
        arguments.push_back(fmt::format("n{}", loop.variable));
      }
    } else if (routine.partition) {
      arguments.insert(arguments.end(), {first, last});
    }
    calls_.line("{}({});", known->second, fmt::join(arguments, ", "));
    calls_.close(calls_.depth() - outside);
  }

  std::string stride_of(BufferId side) {
    const std::string name = side == Program::input ? "in_stride" : "out_stride";
    used_.insert(name);
    return (code_.buffers[side].map->value_length() == 1 ? "" : "2*") + name;
  }

  std::string place_of(const Argument& argument) {
    const BufferId id = argument.buffer;
    const Storage storage = code_.buffers[id].storage;
    const BufferId owner = storage == Storage::Input    ? Program::input
                           : storage == Storage::Output ? Program::output
                                                        : id;
    std::string place = storage == Storage::Work || storage == Storage::Private
                            ? "scratch"
                            : pointer_name(code_, owner, argument.array);
    used_.insert(place);
    if (storage == Storage::Private)
      place += fmt::format(" + (ptrdiff_t){}*share", code_.private_length);
    const Index offset = positions_[id] + code_.buffers[id].offset;
    return offset == 0 ? place : place + " + " + c_expression(offset);
  }

  const Code& code_;
  const std::string& prefix_;
  std::vector<std::string> tables_;
  Builds builds_;
  Definitions& definitions_;
  CWriter& writer_;
  CWriter calls_{1};
  /// How many loops are open, and how far they have moved each buffer.
  Variable depth_ = 0;
  std::vector<Index> positions_;
  int round_ = 0;
  bool has_loops_ = false;
  /// The function for each text of a routine, and the array for the bounds of each partition.
  std::map<std::string, std::string> names_;
  std::map<std::vector<Size>, std::string> bounds_;
  /// The parameters that the calls name.
  std::set<std::string> used_;
};

}  // namespace

void emit_spectra(const Code& code, const std::string& prefix, Definitions& definitions,
                  CWriter& writer) {
  for (std::size_t i = 0; i < code.spectra.size(); ++i) {
    const std::string inner = spectrum_prefix(prefix, i);
    writer.comment("For the tables: " + brief(code.spectra[i].diagonal));
    writer.blank();
    emit_transform(*code.spectra[i].code, inner, "static void " + inner + "_run", Builds::All,
                   definitions, writer);
  }
}

void emit_transform(const Code& code, const std::string& prefix, const std::string& head,
                    Builds builds, Definitions& definitions, CWriter& writer) {
  emit_spectra(code, prefix, definitions, writer);
  CWriter tables;
  const std::string calls =
      CallEmitter(code, prefix, emit_tables(code, prefix, definitions, tables), builds, definitions,
                  writer)
          .run();
  writer.verbatim(tables.text());
  writer.verbatim(fmt::format("{}{}({}, void *work) {{\n{}}}\n\n", target_attribute(code), head,
                              parameter_list(code), calls));
}

std::string target_preamble(const Code& code) {
  const std::string_view includes = Intrinsics(code.target).preamble();
  return includes.empty() ? "" : fmt::format("{}\n", includes);
}

std::string target_attribute(const Code& code) {
  const std::string_view features = Intrinsics(code.target).features();
  return features.empty() ? "" : fmt::format("VOLUTE_TARGET(\"{}\")\n", features);
}

}  // namespace volute
