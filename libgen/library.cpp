#include "libgen/library.hpp"

#include <algorithm>
#include <mutex>

#include "driver/choose.hpp"
#include "driver/distributed.hpp"
#include "driver/generate.hpp"
#include "fftw/problems.hpp"
#include "formula/error.hpp"
#include "formula/spl/transforms.hpp"
#include "runtime/parallel.hpp"

namespace volute {
namespace {

Specification specification_of(const ManifestEntry& entry) {
  return specification_of(entry.formula, entry.options);
}

/// The DFT of the other sign, if FFTW's interface needs one and the manifest does not list it.
std::optional<ManifestEntry> opposite_of(const ManifestEntry& entry, const Manifest& manifest) {
  const std::optional<spl::Transform> named = as_transform(entry.formula);
  // With split arrays, a program exchanges the parts for that.
  if (!manifest.fftw_api || !named || entry.options.layout.split ||
      (named->family != Family::Dft && named->family != Family::Idft))
    return std::nullopt;
  const bool forward = named->family == Family::Dft;
  ManifestEntry opposite = entry;
  opposite.formula = transform(forward ? Family::Idft : Family::Dft, named->extents);
  opposite.options.name = entry.options.name.value() + (forward ? "_backward" : "_forward");
  const std::optional<std::vector<volute_dim>> wanted = fftw::dims_of(specification_of(opposite));
  if (!wanted) return std::nullopt;
  const auto traits = [](const ManifestEntry& each) {
    return std::tuple(each.options.precision, each.options.layout.split,
                      each.options.layout.in_place);
  };
  const auto same_dim = [](const volute_dim& a, const volute_dim& b) {
    return a.kind == b.kind && a.n == b.n && std::ranges::equal(a.strides, b.strides);
  };
  const auto serves = [&](const ManifestEntry& other) {
    const auto dims =
        traits(other) == traits(entry) ? fftw::dims_of(specification_of(other)) : std::nullopt;
    return dims && std::ranges::equal(*dims, *wanted, same_dim);
  };
  return std::ranges::none_of(manifest.entries, serves) ? std::optional(opposite) : std::nullopt;
}

bool can_share(const Options& a, const Options& b) {
  const auto is_apart = [](const Options& each) {
    return each.target != Backend::Cpu || each.is_inline;
  };
  return !is_apart(a) && !is_apart(b) && a.objective == b.objective && a.precision == b.precision;
}

bool has_given_rule(const Ruletree& tree) {
  return tree->rule == &rules::given || std::ranges::any_of(tree->children, has_given_rule);
}

/// The sign changes constants alone, so the same ruletrees serve, unless they hold a user's
/// identity.
Options with_ruletrees_of(const Implementation& model, Options options) {
  const bool given = std::ranges::any_of(model.trees, has_given_rule);
  options.ruletree = given ? std::nullopt : std::optional(model.ruletrees);
  return options;
}

}  // namespace

Library make_library(const Manifest& manifest, const LibraryReporter& reporter) {
  const std::vector<ManifestEntry>& entries = manifest.entries;
  std::vector<std::vector<Function>> made(entries.size());
  std::vector<std::vector<DistributedFunction>> distributed(entries.size());
  std::mutex talking;
  std::size_t done = 0;
  const auto make = [&](std::size_t i) {
    at_place(entries[i].place, [&] {
      Options options = reporter.options_for(entries[i]);
      options.sharers = std::ranges::count_if(entries, [&](const ManifestEntry& each) {
        return can_share(each.options, entries[i].options);
      });
      options.sharers = std::max<Size>(options.sharers, 1);
      if (options.target == Backend::Mpi)
        return distributed[i].push_back(
            implement_distributed(entries[i].formula, options).function);
      Implementation own = implement_function(entries[i].formula, options);
      made[i].push_back(std::move(own.function));
      if (const std::optional<ManifestEntry> opposite = opposite_of(entries[i], manifest))
        made[i].push_back(
            implement_function(opposite->formula, with_ruletrees_of(own, opposite->options))
                .function);
    });
    const std::lock_guard guard(talking);
    reporter.done(entries[i].options.name.value(), ++done, entries.size());
  };
  if (std::ranges::any_of(
          entries, [](const ManifestEntry& entry) { return entry.options.search.has_value(); })) {
    for (std::size_t i = 0; i < entries.size(); ++i) make(i);
  } else {
    for_each_in_parallel(entries.size(), make);
  }

  Library library{manifest.name, manifest.fftw_api, manifest.defaults};
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (!entries[i].lookup.empty())
      library.lookups[entries[i].lookup][entries[i].size] = library.functions.size();
    std::ranges::move(made[i], std::back_inserter(library.functions));
    std::ranges::move(distributed[i], std::back_inserter(library.distributed));
  }
  return library;
}

}  // namespace volute
