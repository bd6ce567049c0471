#include <fmt/format.h>

#include "formula/constructors.hpp"
#include "formula/print.hpp"
#include "rewrite/grid.hpp"
#include "rewrite/loops.hpp"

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

std::string ports_text(const std::vector<Port>& ports) {
  return list_text(ports, [](const Port& port) { return port ? to_string(*port) : "none"; });
}

std::string vector_text(const Program& program, VectorId id) {
  const Vector& vector = program.vectors[id];
  std::string text = id == Program::input    ? "in"
                     : id == Program::output ? "out"
                                             : fmt::format("t{}", id - 1);
  if (vector.layout.kind == Layout::Kind::Blocked) text += " blocked";
  if (vector.layout.kind == Layout::Kind::Planar) text += " planar";
  if (vector.storage == Storage::Output && id != Program::output) text += " in out";
  if (vector.storage == Storage::Work) text += fmt::format(" at work+{}", vector.offset);
  if (vector.storage == Storage::Private)
    text += fmt::format(" at work+{} for each thread", vector.offset);
  return text;
}

std::string sharing_text(const std::optional<Sharing>& sharing) {
  if (!sharing) return "";
  return fmt::format(" ({} threads{})", sharing->shares(),
                     sharing->rounds() > 1 ? " in two rounds" : "");
}

void print_body(const Piece& piece, const std::string& indent, std::string& text) {
  text += fmt::format("{}  gather  {}\n", indent, ports_text(piece.gather));
  for (const Operation& operation : piece.kernel) {
    if (const auto* scaling = std::get_if<Scaling>(&operation)) {
      text += fmt::format("{}  scale   {}\n", indent,
                          list_text(scaling->factors, [](const Scale& s) { return to_string(s); }));
    } else {
      text +=
          fmt::format("{}  kernel  {}\n", indent, kernel_text(std::get<Multiplication>(operation)));
    }
  }
  text += fmt::format("{}  scatter {}\n", indent, ports_text(piece.scatter));
}

void print(const Piece& piece, const std::string& indent, std::string& text) {
  std::string head = piece.loops.empty() ? "once" : "for";
  for (const Loop& loop : piece.loops) {
    head += fmt::format(" i{}<{}", loop.variable, loop.extent);
    if (loop.step > 1) head += fmt::format(" ({} lanes)", loop.step);
    if (piece.sharing && piece.sharing->variable == loop.variable)
      head += sharing_text(piece.sharing);
  }
  if (piece.tile) head += fmt::format(", in tile i{}", piece.tile->variable);
  text += fmt::format("{}{}{}\n", indent, head, piece.paired ? ", in pairs" : "");
  print_body(piece, indent, text);
}

void print(const Program& program, const std::vector<Step>& steps, const std::string& indent,
           std::string& text) {
  for (const Step& step : steps) {
    if (const auto* stage = std::get_if<Stage>(&step.value)) {
      text += fmt::format("{}stage {} -> {}\n", indent, vector_text(program, stage->source),
                          vector_text(program, stage->target));
      for (const Piece& piece : stage->pieces) print(piece, indent + "  ", text);
    } else {
      const Nest& nest = std::get<Nest>(step.value);
      text += indent + (nest.unrolled ? "in registers" : fmt::format("for i0<{}", nest.count)) +
              sharing_text(nest.sharing);
      for (const auto& [id, distance] : nest.advances) {
        text += fmt::format(", {} at {}", vector_text(program, id), to_string(distance));
      }
      text += '\n';
      print(program, nest.body, indent + "  ", text);
    }
  }
}

std::string_view storage_text(const Region& region) {
  if (region.is_shared()) return "shared";
  return region.storage == Storage::Work ? "work" : region.storage == Storage::Input ? "in" : "out";
}

}  // namespace

std::string kernel_text(const Multiplication& kernel) {
  return kernel.name.empty() || kernel.name.ends_with("...") ? to_string(untagged(kernel.formula))
                                                             : kernel.name;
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
        for (const Loop& seat : task.seats)
          text += seat.variable == launch->unit_variable()
                      ? fmt::format(" unit<{}", seat.extent)
                      : fmt::format(" i{}<{}", seat.variable, seat.extent);
        text += " (threads)\n";
        print_body(task.piece, "    ", text);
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
