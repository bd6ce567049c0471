#include "libgen/fftw_offers.hpp"

#include <array>

#include "formula/spl/transforms.hpp"

namespace volute {
namespace {

/// In the order of Family, up to the last that FFTW has.
constexpr std::array<std::string_view, 13> fftw_kinds{
    "VOLUTE_FORWARD", "VOLUTE_BACKWARD", "VOLUTE_R2C",   "VOLUTE_C2R",   "FFTW_REDFT00",
    "FFTW_REDFT10",   "FFTW_REDFT01",    "FFTW_REDFT11", "FFTW_RODFT00", "FFTW_RODFT10",
    "FFTW_RODFT01",   "FFTW_RODFT11",    "FFTW_DHT"};

static_assert(static_cast<std::size_t>(Family::Dht) + 1 == fftw_kinds.size());

bool add_dimensions(const Formula& formula, bool is_factor, FftwOffer& offer) {
  if (formula.is<spl::Tensor>()) {
    for (const Formula& factor : formula.operands()) {
      if (!add_dimensions(factor, true, offer)) return false;
    }
    return true;
  }
  const std::optional<spl::Transform> named = as_transform(formula);
  if (!named || named->family > Family::Dht || (is_factor && named->family < Family::Dct1))
    return false;
  for (const Size& extent : named->extents) {
    const bool matters = is_trigonometric(named->family) ||
                         (is_real_dft(named->family) && &extent == &named->extents.back());
    if (extent == 1 && !matters) continue;
    offer.extents.push_back(extent);
    offer.kinds.push_back(fftw_kinds.at(static_cast<std::size_t>(named->family)));
  }
  return true;
}

}  // namespace

std::optional<FftwOffer> offer_for(const Specification& specification) {
  const DataLayout& layout = specification.layout;
  FftwOffer offer{.batch = layout.batch, .in_place = layout.in_place};
  if (specification.norm != Norm::None || layout.split ||
      !add_dimensions(specification.formula, false, offer) || offer.extents.empty())
    return std::nullopt;
  const Arrays arrays = specification.arrays();
  for (const ArrayMap& map : {arrays.in, arrays.out})
    offer.spacing.insert(offer.spacing.end(),
                         {map.columns.stride / map.value_length(),
                          layout.batch > 1 ? map.batch.stride / map.value_length() : 0});
  return offer;
}

}  // namespace volute
