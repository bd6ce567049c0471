#include "formula/spl/transforms.hpp"

#include <fmt/format.h>

#include <array>
#include <functional>
#include <numeric>

#include "formula/error.hpp"
#include "formula/spl/constructors.hpp"

namespace volute {
namespace {

constexpr std::size_t max_dimensions = 32;

/// What a positive size would have to be and is not; nothing if the family has it.
std::string_view unmet_condition(Family family, Size n) {
  if (family == Family::Dct1 && n < 2) return "at least 2";
  if (family == Family::Wht && !is_power_of_two(n)) return "a power of two";
  return is_lapped(family) && n % 2 != 0 ? "even" : "";
}

void check_extent(Family family, Size n) {
  check_size(n);
  if (has_size(family, n)) return;
  throw BadInput(
      fmt::format("{} has no size {}", name_of(family), n),
      fmt::format("in {}(n), n must be {}", name_of(family), unmet_condition(family, n)));
}

void check_extents(Family family, const std::vector<Size>& extents) {
  const std::size_t most = is_lapped(family) ? 1 : max_dimensions;
  if (extents.empty() || extents.size() > most) {
    throw BadInput(
        fmt::format("{} cannot have {} dimensions", name_of(family), extents.size()),
        most == 1 ? "give it one size; combine several with (x)" : "give from 1 to 32 sizes");
  }
  Size points = 1;
  for (const Size n : extents) {
    check_extent(family, n);
    points = checked_product(points, n);
  }
}

Shape shape_of(const spl::Transform& node) {
  const Size n = points_of(node), last = node.extents.back(), bins = n / last * bins_of(last);
  switch (node.family) {
    case Family::Dft:
    case Family::Idft: return {n, n, Linearity::ComplexMatrix, Domain::Complex, Domain::Complex};
    case Family::Rdft: return {bins, n, Linearity::OverReals, Domain::Real, Domain::Complex};
    case Family::Irdft: return {n, bins, Linearity::OverReals, Domain::Complex, Domain::Real};
    case Family::Mdct: return {n, 2 * n};
    case Family::Imdct: return {2 * n, n};
    default: return {n, n};
  }
}

}  // namespace

std::string_view name_of(Family family) {
  constexpr std::array names{"DFT",  "IDFT", "RDFT", "IRDFT", "DCT1", "DCT2", "DCT3",
                             "DCT4", "DST1", "DST2", "DST3",  "DST4", "DHT",  "R2HC",
                             "HC2R", "WHT",  "MDCT", "IMDCT", "DCT5", "DCT6", "DCT7",
                             "DCT8", "DST5", "DST6", "DST7",  "DST8"};
  return names.at(static_cast<std::size_t>(family));
}

bool has_size(Family family, Size n) { return n >= 1 && unmet_condition(family, n).empty(); }

Formula transform(Family family, std::vector<Size> extents) {
  check_extents(family, extents);
  if (extents.size() == 1 && (family == Family::Dft || family == Family::Idft)) {
    return dft(extents[0], family == Family::Dft ? -1 : 1);
  }
  const spl::Transform node{family, std::move(extents)};
  return {node, shape_of(node)};
}

std::optional<spl::Transform> as_transform(const Formula& formula) {
  if (const auto* node = formula.as<spl::Transform>()) return *node;
  const auto* node = formula.as<spl::Dft>();
  if (node == nullptr || std::abs(node->root) != 1) return std::nullopt;
  return spl::Transform{node->root < 0 ? Family::Dft : Family::Idft, {formula.rows()}};
}

Size size_in(Family family, const Formula& formula) {
  const auto* node = formula.as<spl::Transform>();
  const bool matches = node != nullptr && node->family == family && node->extents.size() == 1;
  return matches ? node->extents[0] : 0;
}

Size points_of(const spl::Transform& transform) {
  return std::accumulate(transform.extents.begin(), transform.extents.end(), Size{1},
                         std::multiplies<>());
}

Size period_of(Family family, Size n) {
  if (family == Family::Dct1) return 2 * (n - 1);
  if (family == Family::Dst1) return 2 * (n + 1);
  if (const Ends ends = inputs_on_symmetry(family); has_odd_type(family))
    return ends.first || ends.last ? 2 * n - 1 : 2 * n + 1;
  return is_trigonometric(family) || is_lapped(family) ? 2 * n : n;
}

}  // namespace volute
