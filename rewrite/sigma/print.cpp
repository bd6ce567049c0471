#include <fmt/format.h>

#include "formula/spl/constructors.hpp"
#include "formula/text/print.hpp"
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
  if (buffer.layout.period > 0) text += " padded";
  if (buffer.storage == Storage::Output && id != Program::output) text += " in out";
  if (buffer.storage == Storage::AlignedOutput)
    text += fmt::format(" in an aligned out or at work+{}", buffer.offset);
  if (buffer.storage == Storage::Work) text += fmt::format(" at work+{}", buffer.offset);
  if (buffer.is_shared()) text += fmt::format(" at shared+{}", buffer.offset);
  if (buffer.storage == Storage::Private)
    text += fmt::format(" at work+{} for each thread", buffer.offset);
  return text;
}

std::string loop_text(const Loop& loop) {
  std::string text = fmt::format(" i{}<{}", loop.variable, loop.extent);
  if (loop.step > 1) text += fmt::format(" ({} lanes)", loop.step);
  return text;
}

std::string threads_text(const Loop& loop) {
  if (loop.kind != LoopKind::Threads) return "";
  return fmt::format(" ({} threads{})", loop.partition.shares(),
                     loop.partition.rounds() > 1 ? " in two rounds" : "");
}

std::string operation_text(const Program& program, const Operation& operation) {
  const auto operand_text = [&](const std::optional<Operand>& each) -> std::string {
    if (!each) return "1";
    return fmt::format(fmt::runtime(each->conjugated ? "conj({}[{}])" : "{}[{}]"),
                       program.buffers[each->buffer].name, to_string(each->index));
  };
  return std::visit(
      Overloaded{
          [](const Codelet& codelet) { return "codelet " + codelet_text(codelet); },
          [](const PointwiseMap& map) {
            const std::string text = to_string(map.map);
            return "map     " + text.substr(text.find(' ') + 1, text.size() - text.find(' ') - 2);
          },
          [](const FixedCodelet& codelet) {
            return fmt::format(
                "fixed   {} sums, {} of them halved{}",
                std::ranges::count_if(codelet.dag->nodes, &FixedDag::Node::adds),
                std::ranges::count_if(codelet.dag->nodes, &FixedDag::Node::halves),
                codelet.factors.empty()
                    ? ""
                    : ", and products with " +
                          list_text(codelet.factors, [](const Scale& s) { return to_string(s); }));
          },
          [](const Scaling& scaling) {
            return "scale   " +
                   list_text(scaling.factors, [](const Scale& s) { return to_string(s); });
          },
          [&](const PointwiseProduct& product) {
            return "times   " + list_text(product.operands, operand_text);
          }},
      operation);
}

void print(const Program& program, const LoopNest& nest, const std::string& indent,
           std::string& text) {
  std::string head = nest.loops.empty() ? "once" : "for";
  for (const Loop& loop : nest.loops) head += loop_text(loop) + threads_text(loop);
  if (!nest.loops.empty() && nest.loops[0].kind == LoopKind::GpuThreads) head += " (threads)";
  text += fmt::format("{0}{1}{2}\n{0}  gather  {3}\n", indent, head,
                      nest.paired ? ", in pairs" : "", accesses_text(nest.gather));
  for (const Operation& operation : nest.body)
    text += fmt::format("{}  {}\n", indent, operation_text(program, operation));
  text += fmt::format("{}  scatter {}\n", indent, accesses_text(nest.scatter));
}

std::string head_of(const OuterLoop& outer) {
  const auto& [across, units, threads, shared_length, joins, resident] = outer.block;
  if (outer.loop.kind == LoopKind::Unrolled) return "in registers";
  if (outer.is_iteration()) return fmt::format("{} times", outer.loop.extent);
  std::string head = "for";
  if (outer.loop.kind == LoopKind::GpuBlocks)
    head = fmt::format("{} blocks of {} threads and {} {}, for each transform{}",
                       joins ? "and" : "launch", threads, units, across ? "transforms" : "units",
                       outer.digits.empty() ? "" : " and");
  for (auto digit = outer.digits.rbegin(); digit != outer.digits.rend(); ++digit)
    head += loop_text(*digit);
  return head + threads_text(outer.loop);
}

void print(const Program& program, const std::vector<Step>& steps, const std::string& indent,
           std::string& text) {
  for (const Step& step : steps) {
    if (const auto* stage = std::get_if<Stage>(&step.value)) {
      if (stage->waits) text += indent + "barrier\n";
      text += fmt::format("{}stage {} -> {}\n", indent, buffer_text(program, stage->source),
                          buffer_text(program, stage->target));
      for (const LoopNest& nest : stage->nests) print(program, nest, indent + "  ", text);
    } else {
      const auto& outer = std::get<OuterLoop>(step.value);
      text += fmt::format("{}{}\n", indent, head_of(outer));
      print(program, outer.body, indent + "  ", text);
    }
  }
}

}  // namespace

std::string codelet_text(const Codelet& codelet) {
  return codelet.name.empty() || codelet.name.ends_with("...")
             ? to_string(untagged(codelet.formula))
             : codelet.name;
}

std::string to_string(const Program& program) {
  std::string text;
  print(program, program.steps, "", text);
  return text;
}

}  // namespace volute
