#include "codegen/ir/function.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/simd/registers/frame.hpp"

namespace volute {
namespace {

/// Scratch up to this size is on the stack, if the routines' own frames leave room for it.
constexpr Size largest_stack_scratch = Size{18} << 10;
/// Of the promised 32 KiB, the rest is for the frames of the callers and of the C library.
constexpr Size most_stack = Size{30} << 10;

}  // namespace

std::vector<const Code*> Function::codes() const {
  std::vector<const Code*> all;
  for (const auto& [code, many] : variants) {
    all.push_back(&code);
    for (const std::optional<Code>& tile : many) {
      if (tile) all.push_back(&*tile);
    }
  }
  return all;
}

bool Function::is_threaded() const {
  return (has_many() && code().target.threads > 1) ||
         std::ranges::any_of(variants,
                             [](const Variant& each) { return each.code.program.threads > 1; });
}

Size Function::work_bytes() const {
  Size most = 0;
  for (const Code* each : codes()) most = std::max(most, each->work_bytes());
  return most;
}

Size Function::table_bytes() const {
  std::vector<const Isa*> isas;
  std::vector<Size> bytes;
  for (const Code* each : codes()) {
    isas.push_back(each->target.isa);
    bytes.push_back(each->table_bytes());
  }
  return most_in_one_build(isas, bytes);
}

std::size_t Function::variant_for_host() const {
  std::vector<const Isa*> isas;
  isas.reserve(variants.size());
  for (const Variant& each : variants) isas.push_back(each.code.target.isa);
  return std::ranges::find(isas, &pick_for_host(isas)) - isas.begin();
}

bool Function::computes_tables() const {
  const std::vector<const Code*> all = codes();
  return std::ranges::any_of(all, &Code::computes_tables);
}

Scratch Function::scratch() const {
  if (work_bytes() == 0) return Scratch::None;
  Size room = largest_stack_scratch;
  for (const Code* each : codes()) room = std::min(room, most_stack - frame_bytes(*each));
  return work_bytes() <= room ? Scratch::Stack : Scratch::Heap;
}

std::optional<RoundingError> Function::rounding_error() const {
  const auto noise_of = [](const Code* each) {
    return each->program.error.value_or(RoundingError()).noise;
  };
  return std::ranges::max(codes(), {}, noise_of)->program.error;
}

Size most_batch(const Code& code) {
  constexpr Size most_blocks = (Size{1} << 31) - 1, most_reals = Size{1} << 59;
  Size most = most_reals / std::max({code.input().distance(), code.output().distance(),
                                     code.program.work_length, Size{1}});
  for (const auto& [loops, count] : kernels_of(code.program.steps)) {
    Size blocks = 0;
    for (const OuterLoop* each : loops)
      blocks += ceil_div(each->loop.extent, each->block.across ? 1 : each->block.units);
    const OuterLoop& first = *loops.front();
    most = std::min(most, loops.size() > 1 || first.block.across
                              ? most_blocks / blocks
                              : most_blocks * first.block.units / first.loop.extent);
  }
  return std::min(most, code.output().most_transforms().value_or(most));
}

Size ragged_batch(const Code& code) {
  // Two transforms show the distance, and a third is not worth its time if they are huge.
  constexpr Size large = Size{1} << 20;
  const Size length = std::max(code.input().reals(), code.output().reals());
  Size batch = length > large ? 2 : 3;
  for (const auto& [launch, count] : launches_of(code.program.steps)) {
    const Size in_block = launch->block.units / (launch->block.across ? 1 : launch->loop.extent);
    batch = std::max(batch, 2 * std::min(in_block, large / 8 / length) + 1);
  }
  return std::min(batch, most_batch(code));
}

std::optional<Size> unportable_shared_bytes(const Code& code) {
  Size most = 0;
  for (const GpuKernel& kernel : kernels_of(code.program.steps))
    most = std::max(most, kernel.shared_length() * bytes_of(code.target.precision));
  for (const ComputedDiagonal& diagonal : code.computed)
    most = std::max(most, unportable_shared_bytes(*diagonal.code).value_or(0));
  return most > Gpu::portable_shared_bytes ? std::optional(most) : std::nullopt;
}

ir::Expr array_of(const Code& code, BufferId side, Size array) {
  const Buffer& buffer = code.program.buffers[side];
  const auto name_of_side = [&](const ArrayMap& map) {
    return fmt::format("{}{}{}", side == Program::input ? "in" : "out",
                       map.inputs.empty() ? "" : std::to_string(array / map.halves()),
                       !map.split       ? ""
                       : array % 2 == 0 ? "_re"
                                        : "_im");
  };
  const std::string name = buffer.map ? name_of_side(*buffer.map)
                                      : fmt::format("diagonal{}", side - code.diagonals().front());
  return ir::variable(name, ir::pointer_to(buffer.type, side == Program::output ||
                                                            buffer.storage == Storage::Computed));
}

std::vector<ir::Expr> arrays_of(const Code& code) {
  std::vector<ir::Expr> all;
  for (const BufferId side : {Program::input, Program::output}) {
    for (Size array = 0; array < code.program.buffers[side].map->arrays(); ++array)
      all.push_back(array_of(code, side, array));
  }
  for (const BufferId id : code.diagonals()) all.push_back(array_of(code, id, 0));
  return all;
}

std::vector<ir::Expr> computed_arrays_of(const Code& code) {
  std::vector<ir::Expr> all;
  for (BufferId id = 0; id < count_of(code.program.buffers); ++id) {
    if (code.program.buffers[id].storage == Storage::Computed) all.push_back(array_of(code, id, 0));
  }
  return all;
}

}  // namespace volute
