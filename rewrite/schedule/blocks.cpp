#include "rewrite/schedule/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "machine/gpu.hpp"
#include "rewrite/schedule/shared_memory.hpp"

namespace volute {
namespace {

constexpr Size usual_threads = 128;
/// Enough loads in flight to hide the latency of global memory.
constexpr Size least_reals_of_thread = 16;
/// A block takes more units than its threads call for only while two such blocks fit on a
/// multiprocessor.
constexpr Size comfortable_bytes = Size{68} << 10;
/// What addresses, twiddles and temporaries take beside the data of a codelet.
constexpr Size spare_registers = 32;

Size words_of(Size reals, Precision precision) {
  return reals * bytes_of(precision) / Gpu::word_bytes;
}

Size scaled_by(Size usual, Schedule schedule, Choice twice, Choice half) {
  return usual * (schedule.has(twice) ? 2 : 1) / (schedule.has(half) ? 2 : 1);
}

Schedule schedule_of(const Launch& launch) {
  Schedule schedule;
  for (const BlockStage& stage : launch.stages) schedule = schedule | stage.schedule;
  return schedule;
}

Size largest_codelet(const Launch& launch) {
  Size reals = 1;
  for (const BlockStage& stage : launch.stages) {
    for (const Task& task : stage.tasks) reals = std::max(reals, task.reals());
  }
  return reals;
}

/// The threads with which every stage gives each about as many values as the largest codelet does.
double threads_of_unit(const Launch& launch, Schedule schedule) {
  const Size largest = largest_codelet(launch);
  const Size reals =
      scaled_by(std::max(largest, least_reals_of_thread), schedule, Choice::Busy, Choice::Lean);
  double most = 0;
  for (const BlockStage& stage : launch.stages) {
    double threads = 0;
    for (const Task& task : stage.tasks) {
      const Size rounds = std::max<Size>(1, reals / task.reals());
      // One more of many short rounds is better than threads that the largest codelet leaves idle.
      const bool stretches = rounds >= 4 && task.reals() < largest;
      threads +=
          static_cast<double>(task.slots()) / static_cast<double>(rounds + (stretches ? 1 : 0));
    }
    most = std::max(most, threads);
  }
  return most;
}

/// The number of units whose multiples cover whole stretches of so many bytes in global memory.
Size units_in_stretch(const Launch& launch, Size bytes, Precision precision) {
  const Size reals = bytes / bytes_of(precision);
  Size units = 1;
  const auto cover = [&](const Region& region, const std::vector<Transfer>& transfers) {
    if (region.is_shared() || transfers.empty()) return;
    const Size step =
        launch.digits.empty() ? region.pitch : std::abs(transfers.front().index.stride(0));
    // Longer steps need only start on a sector.
    const Size period = step < reals ? reals : Gpu::sector_bytes / bytes_of(precision);
    if (step < reals || !schedule_of(launch).has(Choice::Direct))
      units = std::max(units, period / std::gcd(step, period));
  };
  for (const BlockStage& stage : launch.stages) {
    for (const Task& task : stage.tasks) {
      cover(stage.source, task.loads);
      cover(stage.target, task.stores);
    }
  }
  return units;
}

/// The multiple of `step`, from `least` to twice that, that leaves the fewest threads idle.
Size fullest_multiple(Size step, Size least, double threads) {
  const auto filling = [&](Size units) {
    const double busy = static_cast<double>(units) * threads;
    return busy / (std::ceil(busy / Gpu::warp) * Gpu::warp);
  };
  constexpr double clear_gain = 1.05;
  Size best = round_up(least, step);
  for (Size units = best + step; units <= 2 * least; units += step) {
    if (filling(units) > clear_gain * filling(best)) best = units;
  }
  return best;
}

/// Gives a block so many units, and as many threads as their codelets leave registers for.
void populate(Launch& launch, Size units, double threads_for_each, Precision precision) {
  const Size registers = 2 * words_of(largest_codelet(launch), precision) + spare_registers;
  const Size most = registers <= 128 ? 512 : 256;
  const auto wanted =
      std::max<Size>(1, std::llround(std::ceil(static_cast<double>(units) * threads_for_each)));
  launch.units = units;
  launch.threads = round_up(ceil_div(wanted, ceil_div(wanted, most)), Gpu::warp);
  const Size room = std::min(Gpu::block_registers / launch.threads, Gpu::thread_registers) / 2;
  for (BlockStage& stage : launch.stages) {
    Size next = 0, held = 0;
    for (Task& task : stage.tasks) {
      for (Loop& thread_loop : task.thread_loops) {
        if (thread_loop.variable == launch.unit_variable()) thread_loop.extent = units;
      }
      task.first_thread = next + task.slots() <= launch.threads ? next : 0;
      next = round_up(task.first_thread + task.slots(), Gpu::warp) % launch.threads;
      held += words_of(task.rounds(launch.threads) * count_of(task.nest.gather), precision);
    }
    // On the way out of shared memory there is neither latency to hide nor a source to overwrite.
    const bool leaves = stage.source.is_shared() && !stage.target.is_shared();
    for (Task& task : stage.tasks) task.loads_ahead = !leaves && held <= room + 1;
  }
}

}  // namespace

bool shape_blocks(Launch& launch, Precision precision) {
  const Schedule schedule = schedule_of(launch);
  const double threads = threads_of_unit(launch, schedule);
  const auto usual =
      static_cast<double>(scaled_by(usual_threads, schedule, Choice::Crowded, Choice::Sparse));
  const Size least = std::max<Size>(threads > usual && schedule.has(Choice::Crowded) ? 2 : 1,
                                    threads > 0 ? std::llround(usual / threads) : 1);
  const auto fits = [&](Size units, Size bytes) {
    populate(launch, units, threads, precision);
    const std::optional<Size> length = lay_out_shared(launch);
    return length && *length * bytes_of(precision) <= bytes;
  };
  for (Size bytes = Gpu::line_bytes; bytes >= Gpu::sector_bytes; bytes /= 2) {
    const Size step = units_in_stretch(launch, bytes, precision);
    const Size room = bytes == Gpu::line_bytes ? comfortable_bytes / 2 : comfortable_bytes;
    if (fits(fullest_multiple(step, least, threads), room)) return true;
  }
  for (Size units = least; units > 1; units /= 2) {
    if (fits(units, comfortable_bytes)) return true;
  }
  return fits(1, unpadded_shared_bytes);
}

Size registers_of(const Task& task, Size threads, Precision precision) {
  const Size held = (task.loads_ahead ? task.rounds(threads) : 1) * count_of(task.nest.gather);
  return words_of(held + task.reals() / 2, precision) + spare_registers;
}

}  // namespace volute
