#include "runtime/peers/strides.hpp"

#include "formula/spl/transforms.hpp"

namespace volute {

std::vector<Size> strides_of(const spl::Transform& transform, const ArrayMap& map) {
  const std::vector<Size>& extents = transform.extents;
  const bool halved = is_real_dft(transform.family) && map.domain == Domain::Complex;
  const Size pitch = map.rows.extent > 1 ? map.rows.stride / map.columns.stride
                     : halved            ? bins_of(extents.back())
                                         : extents.back();
  std::vector<Size> strides(extents.size(), map.columns.stride / map.value_length());
  for (Size i = count_of(extents) - 2; i >= 0; --i)
    strides[i] = strides[i + 1] * (i + 2 == count_of(extents) ? pitch : extents[i + 1]);
  return strides;
}

}  // namespace volute
