#include "runtime/peers/strides.hpp"

#include "formula/spl/transforms.hpp"

namespace volute {

std::pair<std::vector<Size>, std::vector<Size>> strides_of(const spl::Transform& named,
                                                           const Arrays& arrays) {
  const auto in_values = [](const ArrayMap& map, const std::vector<Size>& extents) {
    std::vector<Size> strides = map.strides_along(extents);
    for (Size& stride : strides) stride /= map.value_length();
    return strides;
  };
  const Extents extents = extents_of(transform(named.family, named.extents));
  return {in_values(arrays.in, extents.in), in_values(arrays.out, extents.out)};
}

}  // namespace volute
