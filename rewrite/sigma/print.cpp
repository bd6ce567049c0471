#include <fmt/format.h>

#include "formula/spl/constructors.hpp"
#include "formula/text/print.hpp"
#include "rewrite/sigma/grid.hpp"
#include "rewrite/sigma/loops.hpp"

namespace volute {
namespace {

/// Long lists keep their first items and their last.
template <class Item, class Text>
std::string list_text(const std::vector<Item>& items, Text text) {
  constexpr std::size_t shown = 4;
  std::string result;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i < shown || i + 1 == items.size()) result += (i == 0 ? "" : ", ") + text(items[i]);
    if (i == shown && i + 1 < items.size()) result += ", ...";
  }
  return '[' + result + ']';
}

std::string accesses_text(const std::vector<Access>& accesses) {
  return list_text(accesses,
                   [](const Access& access) { return access ? to_string(*access) : "none"; });
}

std::string buffer_text(const Program& program, BufferId id) {
  const Buffer& buffer = program.buffers[id];
  std::string text = id == Program::input    ? "in"
                     : id == Program::output ? "out"
                                             : fmt::format("t{}", id - 1);
  if (buffer.layout.kind == Layout::Kind::Blocked) text += " blocked";
  if (buffer.layout.kind == Layout::Kind::Planar) text += " planar";
  if (buffer.storage == Storage::Output && id != Program::output) text += " in out";
  if (buffer.storage == Storage::Work) text += fmt::format(" at work+{}", buffer.offset);
  if (buffer.storage == Storage::Private)
    text += fmt::format(" at work+{} for each thread", buffer.offset);
  return text;
}

std::string partition_text(const std::optional<ThreadPartition>& partition) {
  if (!partition) return "";
  return fmt::format(" ({} threads{})", partition->shares(),
                     partition->rounds() > 1 ? " in two rounds" : "");
}

void print_body(const LoopNest& nest, const std::string& indent, std::string& text) {
  text += fmt::format("{}  gather  {}\n", indent, accesses_text(nest.gather));
  for (const Operation& operation : nest.body) {
    if (const auto* scaling = std::get_if<Scaling>(&operation)) {
      text += fmt::format("{}  scale   {}\n", indent,
                          list_text(scaling->factors, [](const Scale& s) { return to_string(s); }));
    } else {
      text += fmt::format("{}  kernel  {}\n", indent, codelet_text(std::get<Codelet>(operation)));
    }
  }
  text += fmt::format("{}  scatter {}\n", indent, accesses_text(nest.scatter));
}

void print(const LoopNest& nest, const std::string& indent, std::string& text) {
  std::string head = nest.loops.empty() ? "once" : "for";
  for (const Loop& loop : nest.loops) {
    head += fmt::format(" i{}<{}", loop.variable, loop.extent);
    if (loop.step > 1) head += fmt::format(" ({} lanes)", loop.step);
    if (nest.partition && nest.partition->variable == loop.variable)
      head += partition_text(nest.partition);
  }
  if (nest.tile) head += fmt::format(", in tile i{}", nest.tile->variable);
  text += fmt::format("{}{}{}\n", indent, head, nest.paired ? ", in pairs" : "");
  print_body(nest, indent, text);
}

void print(const Program& program, const std::vector<Step>& steps, const std::string& indent,
           std::string& text) {
  for (const Step& step : steps) {
    if (const auto* stage = std::get_if<Stage>(&step.value)) {
      text += fmt::format("{}stage {} -> {}\n", indent, buffer_text(program, stage->source),
                          buffer_text(program, stage->target));
      for (const LoopNest& nest : stage->nests) print(nest, indent + "  ", text);
    } else {
      const OuterLoop& outer_loop = std::get<OuterLoop>(step.value);
      text += indent +
              (outer_loop.unrolled ? "in registers" : fmt::format("for i0<{}", outer_loop.count)) +
              partition_text(outer_loop.partition);
      for (const auto& [id, distance] : outer_loop.advances) {
        text += fmt::format(", {} at {}", buffer_text(program, id), to_string(distance));
      }
      text += '\n';
      print(program, outer_loop.body, indent + "  ", text);
    }
  }
}

std::string_view storage_text(const Region& region) {
  if (region.is_shared()) return "shared";
  return region.storage == Storage::Work ? "work" : region.storage == Storage::Input ? "in" : "out";
}

}  // namespace

std::string codelet_text(const Codelet& codelet) {
  return codelet.name.empty() || codelet.name.ends_with("...")
             ? to_string(untagged(codelet.formula))
             : codelet.name;
}

std::string to_string(const Grid& grid) {
  std::string text;
  for (const auto& [launch, count] : launches_of(grid)) {
    text += fmt::format("{} blocks of {} threads and {} units{}", launch->joins ? "and" : "launch",
                        launch->threads, launch->units,
                        count > 1 ? fmt::format(", {} times", count) : "");
    for (std::size_t i = 0; i < launch->digits.size(); ++i)
      text += fmt::format("{} i{}<{}", i == 0 ? ", for" : "", i, launch->digits[i]);
    text += '\n';
    for (const BlockStage& stage : launch->stages) {
      text += fmt::format("{}  stage {} -> {}\n", stage.waits ? "  barrier\n" : "",
                          storage_text(stage.source), storage_text(stage.target));
      for (const Task& task : stage.tasks) {
        text += "    for";
        for (const Loop& thread_loop : task.thread_loops)
          text += thread_loop.variable == launch->unit_variable()
                      ? fmt::format(" unit<{}", thread_loop.extent)
                      : fmt::format(" i{}<{}", thread_loop.variable, thread_loop.extent);
        text += " (threads)\n";
        print_body(task.nest, "    ", text);
      }
    }
  }
  return text;
}

std::string to_string(const Program& program) {
  std::string text;
  print(program, program.steps, "", text);
  return text;
}

}  // namespace volute
