#pragma once

#include <span>
#include <string>

#include "search/search.hpp"

namespace volute {

/// An SVG picture of searches for one problem: on the left the best cost against the time spent,
/// and on the right how the candidates of each search were spread. Costs are relative to the
/// default's. A dashed line marks what the wisdom held before.
std::string plot_svg(const std::string& title, std::span<const SearchResult> results);

}  // namespace volute
