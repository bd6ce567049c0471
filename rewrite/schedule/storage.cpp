#include <algorithm>

#include "rewrite/passes.hpp"
#include "rewrite/sigma/lifetimes.hpp"

namespace volute {
namespace {

/// A stretch of memory that buffers take in turn, from the last to the first.
struct Slab {
  Size length;
  /// It is taken from this stage on.
  Size busy_from;
  Storage storage;
  std::vector<BufferId> homes{};
};

constexpr Size page_lines = 64;
/// Slabs from a page on lie this many cache lines more than their length apart. Slabs of a
/// power-of-two length would otherwise meet in the same cache sets.
constexpr Size skew_lines = 9;
/// A core's prefetcher runs on past the end of a slab, and would take lines from the thread that
/// owns the next. So the threads' private parts lie this many lines apart.
constexpr Size guard_lines = page_lines + skew_lines;

}  // namespace

void assign_storage(Program& program, const Target& target) {
  const std::vector<Lifetime> lifetimes = lifetimes_of(program);
  std::vector<Size> footprints(program.buffers.size());
  std::vector<BufferId> homes;
  for (BufferId id = Program::output + 1; id < count_of(program.buffers); ++id) {
    Size& footprint = footprints[program.home(id)];
    footprint = std::max(footprint, program.buffers[id].footprint());
    if (!lifetimes[id].empty() && program.buffers[id].storage != Storage::Registers)
      homes.push_back(id);
  }
  std::stable_sort(homes.begin(), homes.end(),
                   [&](BufferId a, BufferId b) { return lifetimes[a].last > lifetimes[b].last; });

  // The first slab is the output, which cannot grow.
  std::vector<Slab> slabs{{program.buffers[Program::output].length,
                           lifetimes[Program::output].first,
                           Storage::Output,
                           {Program::output}}};
  for (const BufferId id : homes) {
    const bool is_private = program.buffers[id].storage == Storage::Private;
    auto slab = std::find_if(slabs.begin(), slabs.end(), [&](const Slab& each) {
      return lifetimes[id].last < each.busy_from &&
             is_private == (each.storage == Storage::Private) &&
             (each.storage != Storage::Output ||
              lifetimes[id].first >= output_free_from(program, lifetimes, footprints[id]));
    });
    if (slab == slabs.end())
      slab = slabs.insert(slab, {0, 0, is_private ? Storage::Private : Storage::Work});
    slab->length = std::max(slab->length, footprints[id]);
    slab->busy_from = lifetimes[id].first;
    slab->homes.push_back(id);
  }

  program.buffers[Program::input].storage = Storage::Input;
  const Size line = target.line();
  // Lays the slabs of one kind out from `end` on, and gives where they end.
  const auto lay_out = [&](Storage storage, Size end) {
    for (const Slab& slab : slabs) {
      if (slab.storage != storage) continue;
      const Size offset = round_up(end, line) + (end >= page_lines * line ? skew_lines * line : 0);
      for (const BufferId id : slab.homes) {
        program.buffers[id].storage = storage;
        program.buffers[id].offset = offset;
      }
      end = offset + slab.length;
    }
    return end;
  };
  lay_out(Storage::Output, 0);
  const Size common = lay_out(Storage::Work, 0), all = lay_out(Storage::Private, common);
  program.private_length = all > common ? round_up(all - common, line) + guard_lines * line : 0;
  program.work_length = all + (program.threads - 1) * program.private_length;
  for (Buffer& buffer : program.buffers) {
    if (!buffer.host) continue;
    buffer.storage = program.buffers[*buffer.host].storage;
    buffer.offset = program.buffers[*buffer.host].offset;
  }
}

}  // namespace volute
