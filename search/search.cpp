#include "search/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runtime/interruption.hpp"
#include "search/strategies/strategies.hpp"

namespace volute {
namespace {

struct Entry {
  Strategy strategy;
  std::string_view name;
  void (*run)(Trials&);
};

constexpr std::array table{
    Entry{Strategy::Model, "model", strategies::model},
    Entry{Strategy::Quick, "quick", strategies::model},
    Entry{Strategy::Dp, "dp", strategies::dp},
    Entry{Strategy::Evolve, "evolve", strategies::evolve},
    Entry{Strategy::Hill, "hill", strategies::hill},
    Entry{Strategy::Random, "random", strategies::random},
    Entry{Strategy::Exhaustive, "exhaustive", strategies::exhaustive},
    Entry{Strategy::Learned, "learned", strategies::learned},
};

const Entry& entry_of(Strategy strategy) {
  return *std::ranges::find_if(table,
                               [&](const Entry& entry) { return entry.strategy == strategy; });
}

}  // namespace

void strategies::model(Trials& trials) { trials.try_out(trials.favourites()); }

std::string_view name_of(Strategy strategy) { return entry_of(strategy).name; }

std::vector<Strategy> all_strategies() {
  std::vector<Strategy> all;
  all.reserve(table.size());
  for (const Entry& entry : table) all.push_back(entry.strategy);
  return all;
}

std::string count_text(double points) {
  return std::isfinite(points) ? fmt::format("{:.6g}", points) : "more than 1e+308";
}

std::string_view name_of(Unit unit) {
  switch (unit) {
    case Unit::Seconds: return "seconds";
    case Unit::PredictedCycles: return "cycles";
    case Unit::Operations: return "ops";
    case Unit::Bytes: break;
  }
  return "bytes";
}

std::string cost_text(double cost, Unit unit) {
  if (unit != Unit::Seconds) return fmt::format("{:.0f} {}", std::floor(cost), name_of(unit));
  if (cost < 1e-6) return fmt::format("{:.1f} ns", cost * 1e9);
  return cost < 1e-3 ? fmt::format("{:.2f} us", cost * 1e6) : fmt::format("{:.2f} ms", cost * 1e3);
}

SearchResult search(const Problem& problem, const SearchOptions& options, DagCache& dags) {
  std::optional<Stoppable> stoppable;
  if (options.stoppable) stoppable.emplace();
  Trials trials(problem, options, dags);
  entry_of(options.strategy).run(trials);
  return trials.finish();
}

}  // namespace volute
