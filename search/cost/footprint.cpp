#include "search/cost/footprint.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

namespace volute {
namespace {

/// The part of the wait for a new row that a prefetch does not hide.
constexpr double left_by_prefetch = 0.5;

bool is_cold(const Routine& routine, int pointer) {
  return routine.arguments[routine.pointers[pointer].argument].cold;
}

/// For how many iterations a pointer stays in one page.
double trips_in_row(const Routine& routine, int number, Size real, Size page_bytes) {
  const Pointer& pointer = routine.pointers[number];
  double trips = 1;
  for (auto loop = routine.loops.rbegin(); loop != routine.loops.rend() && !pointer.is_listed();
       ++loop) {
    const Size stride =
        std::max<Size>(std::abs(pointer.offset.stride(loop->variable)) * loop->step * real, 1);
    trips *= static_cast<double>(std::min(loop->trips(), ceil_div(page_bytes, stride)));
    if (stride * loop->trips() >= page_bytes) break;
  }
  return trips;
}

bool streams(const Routine& routine, int number, Size real) {
  const Pointer& pointer = routine.pointers[number];
  if (routine.loops.empty()) return true;
  const Loop& inner = routine.loops.back();
  return !pointer.is_listed() &&
         std::abs(pointer.offset.stride(inner.variable)) * inner.step * real <= Caches::line_bytes;
}

/// The first pointer with the same address in a call whose output is aligned.
int first_alias(const Routine& routine, int number) {
  const Pointer& pointer = routine.pointers[number];
  const auto first = std::ranges::find_if(routine.pointers, [&](const Pointer& other) {
    return other.memory == pointer.memory && other.offset == pointer.offset &&
           other.runs == pointer.runs &&
           routine.arguments[other.argument].array == routine.arguments[pointer.argument].array;
  });
  return static_cast<int>(first - routine.pointers.begin());
}

}  // namespace

Footprint footprint_of(const Routine& routine, const Target& target) {
  const Caches& caches = target.machine->caches;
  const Size real = bytes_of(target.precision);
  std::map<Address, Size> reals;
  std::set<int> prefetched, read;
  for (const Instruction& instruction : routine.body.instructions) {
    const Address address = instruction.address;
    if (!accesses_memory(instruction.op) || address.is_in_table()) continue;
    if (reads_memory(instruction.op)) read.insert(routine.pointers[address.pointer].memory);
    if (instruction.op == Op::Prefetch)
      prefetched.insert(address.pointer);
    else
      reals.try_emplace(address, instruction.op == Op::Broadcast ? 1 : instruction.lanes);
  }

  Footprint footprint;
  std::map<std::pair<int, Size>, Size> used;  // bytes of each line
  std::set<std::pair<int, Size>> pages;
  // The accesses of a stencil overlap, and each real counts once.
  Address end{-1, 0};
  for (const auto& [own, length] : reals) {
    const Address address{first_alias(routine, own.pointer), own.offset};
    if (address.pointer != own.pointer && reals.contains(address)) continue;
    const Address last{own.pointer, own.offset + length};
    if (last <= end) continue;
    const Size bytes = (last.offset - std::max(own, end).offset) * real;
    end = last;
    used[{own.pointer, own.offset * real / Caches::line_bytes}] += bytes;
    footprint.bytes += static_cast<double>(bytes);
    if (is_cold(routine, own.pointer)) footprint.cold_bytes += static_cast<double>(bytes);
    if (!read.contains(routine.pointers[own.pointer].memory))
      footprint.fresh_bytes += static_cast<double>(bytes);
    pages.emplace(own.pointer, own.offset * real / caches.page_bytes);
  }

  const Size set_count = caches.first_level_bytes / caches.first_level_ways / Caches::line_bytes;
  std::map<std::pair<int, Size>, Size> sets, second_level_sets;
  for (const auto& [line, bytes] : used) {
    const auto [pointer, number] = line;
    const Size sharing = ++sets[{pointer, number % set_count}];
    const double conflicts = sharing > caches.first_level_ways    ? 2
                             : sharing == caches.first_level_ways ? 1
                                                                  : 0;
    footprint.conflicts += conflicts;
    if (2 * sharing > caches.first_level_ways) ++footprint.crowded_lines;
    if (++second_level_sets[{pointer, number % caches.second_level_sets}] >
        caches.second_level_ways)
      ++footprint.second_level_conflicts;
    if (bytes >= Caches::line_bytes) continue;
    if (streams(routine, pointer, real)) {
      footprint.partial_conflicts += conflicts;
      continue;
    }
    const auto rest = static_cast<double>(Caches::line_bytes - bytes);
    footprint.wasted += rest;
    if (is_cold(routine, pointer)) footprint.cold_bytes += rest;
  }
  footprint.pages = count_of(pages);
  for (const auto& [pointer, page] : pages) {
    if (is_cold(routine, pointer))
      footprint.rows += (prefetched.contains(pointer) ? left_by_prefetch : 1) /
                        trips_in_row(routine, pointer, real, caches.page_bytes);
  }
  return footprint;
}

}  // namespace volute
