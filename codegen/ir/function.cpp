#include "codegen/ir/function.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "codegen/c/intrinsics.hpp"
#include "codegen/simd/frame.hpp"

namespace volute {
namespace {

/// Scratch up to this size is on the stack, if the routines' own frames leave room for it.
constexpr Size largest_stack_scratch = Size{18} << 10;
/// Of the promised 32 KiB, the rest is for the frames of the callers and of the C library.
constexpr Size most_stack = Size{30} << 10;

std::string declarator(const Code& code, BufferId side, const std::string& name) {
  return fmt::format("{}{} *{}", side == Program::output ? "" : "const ",
                     Intrinsics(code.target).real_type(), name);
}

/// `decorate` gives the text for the name of a pointer on a side.
template <class Decorate>
std::vector<std::string> pointer_items(const Code& code, Decorate decorate) {
  std::vector<std::string> items;
  for (const BufferId side : {Program::input, Program::output}) {
    for (Size array = 0; array < code.buffers[side].map->arrays(); ++array) {
      items.push_back(decorate(side, pointer_name(code, side, array)));
    }
  }
  for (const BufferId id : code.diagonals())
    items.push_back(decorate(id, pointer_name(code, id, 0)));
  return items;
}

template <class Decorate>
std::string pointer_list(const Code& code, Decorate decorate) {
  return fmt::format("{}", fmt::join(pointer_items(code, decorate), ", "));
}

}  // namespace

std::vector<const Code*> Function::codes() const {
  std::vector<const Code*> all;
  for (const auto& [code, many] : variants) {
    all.push_back(&code);
    if (many && many->contiguous) all.push_back(&*many->contiguous);
    if (many) all.push_back(&many->strided);
  }
  return all;
}

bool Function::is_threaded() const {
  return (has_many() && code().target.threads > 1) ||
         std::any_of(variants.begin(), variants.end(),
                     [](const Variant& each) { return each.code.threads > 1; });
}

Size Function::work_bytes() const {
  Size most = 0;
  for (const Code* each : codes()) most = std::max(most, each->work_bytes());
  return most;
}

Size Function::table_bytes() const {
  Size total = 0;
  for (const Code* each : codes()) total += each->table_bytes();
  return total;
}

bool Function::computes_tables() const {
  const std::vector<const Code*> all = codes();
  return std::any_of(all.begin(), all.end(),
                     [](const Code* each) { return each->computes_tables(); });
}

Scratch Function::scratch() const {
  if (work_bytes() == 0) return Scratch::None;
  Size room = largest_stack_scratch;
  for (const Code* each : codes()) room = std::min(room, most_stack - frame_bytes(*each));
  return work_bytes() <= room ? Scratch::Stack : Scratch::Heap;
}

Size most_batch(const Code& code) {
  constexpr Size most_blocks = (Size{1} << 31) - 1, most_reals = Size{1} << 59;
  Size most = most_reals / std::max({code.input().batch.stride, code.output().batch.stride,
                                     code.work_length, Size{1}});
  Size blocks = 0;
  for (const auto& [launch, count] : launches_of(code.grid.value())) {
    blocks = (launch->joins ? blocks : 0) + ceil_div(launch->parts(), launch->units);
    most = std::min(
        most, launch->joins ? most_blocks / blocks : most_blocks * launch->units / launch->parts());
  }
  return std::min(most, code.output().most_transforms().value_or(most));
}

Size ragged_batch(const Code& code) {
  // Two transforms show the distance, and a third is not worth its time if they are huge.
  constexpr Size large = Size{1} << 20;
  const Size length = std::max(code.input().reals(), code.output().reals());
  Size batch = length > large ? 2 : 3;
  for (const auto& [launch, count] : launches_of(code.grid.value()))
    batch = std::max(batch, 2 * std::min(launch->units / launch->parts(), large / 8 / length) + 1);
  return std::min(batch, most_batch(code));
}

std::string pointer_name(const Code& code, BufferId side, Size array) {
  if (code.buffers[side].storage == Storage::Diagonal)
    return fmt::format("diagonal{}", side - code.diagonals().front());
  const std::string stem = side == Program::input ? "in" : "out";
  return stem + (!code.buffers[side].map->split ? "" : array == 0 ? "_re" : "_im");
}

std::vector<std::string> pointer_names(const Code& code) {
  return pointer_items(code, [](BufferId, const std::string& name) { return name; });
}

std::string parameter_list(const Code& code, std::string_view qualifier) {
  const std::string pointers = pointer_list(code, [&](BufferId side, const std::string& name) {
    return declarator(code, side, std::string(qualifier) + name);
  });
  return pointers +
         (code.input().variable_stride ? ", ptrdiff_t in_stride, ptrdiff_t out_stride" : "");
}

std::string declared_parameters(const Code& code) {
  return pointer_list(code, [&](BufferId side, const std::string& name) {
    return declarator(code, side, code.buffers[side].name.empty() ? name : code.buffers[side].name);
  });
}

std::string diagonal_parameters(const Code& code) {
  std::string text;
  for (const BufferId id : code.diagonals())
    text += ", " + declarator(code, id, pointer_name(code, id, 0));
  return text;
}

std::string argument_list(const Code& code, const std::string& after_in,
                          const std::string& after_out) {
  return pointer_list(code, [&](BufferId side, const std::string& name) {
    return name + (side == Program::input ? after_in : side == Program::output ? after_out : "");
  });
}

}  // namespace volute
