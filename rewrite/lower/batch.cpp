#include "rewrite/lower/batch.hpp"

#include <algorithm>

#include "formula/spl/constructors.hpp"

namespace volute {
namespace {

constexpr Size most_abreast = 64;

/// The identity on n rows of so many columns, as codelets that each take a vector's worth of rows.
/// Next to a stride permutation, they transpose square blocks in registers.
Formula copy_in_blocks(Size n, Domain domain, Size columns, const Target& target) {
  const Size block = std::min(n, ceil_div(target.lanes(), parts_of(domain)));
  const auto codelet = [&](Size rows) {
    return tensor(tagged(identity(rows), {Parameter::Unroll}), identity(columns));
  };
  const Formula blocks = tensor(identity(n / block), codelet(block));
  return n % block == 0 ? blocks : direct_sum(blocks, codelet(n % block));
}

}  // namespace

Size transforms_abreast(const Arrays& arrays, const Schedule& schedule, const Target& target) {
  const Size interleaved = arrays.interleaved_transforms();
  if (interleaved > 1 || !schedule.has(Parameter::Abreast) || target.is_gpu() ||
      target.is_fixed_point())
    return interleaved;
  const Size wanted =
      std::clamp<Size>(schedule.amount(Parameter::Abreast, target.lanes()), 1, most_abreast);
  return wanted <= arrays.in.transforms() ? wanted : 1;
}

// I(k) ⊗ A = L · (A ⊗ I(k)) · L, for each k transforms. Those that are left over run one by one.
Formula whole_batch(const Formula& expansion, const Arrays& arrays, const Target& target) {
  const auto* root = expansion.as<spl::Tagged>();
  const Schedule schedule = root != nullptr ? root->schedule : Schedule();
  const Size all = arrays.in.transforms(), k = transforms_abreast(arrays, schedule, target);
  if (k == arrays.interleaved_transforms())
    return tensor({identity(all / k), expansion, identity(k)});

  const Size rows = expansion.rows(), cols = expansion.cols();
  const Formula abreast = stride(rows * k, k) * copy_in_blocks(rows, arrays.out.domain, k, target) *
                          tensor(expansion, identity(k)) *
                          copy_in_blocks(cols, arrays.in.domain, k, target) *
                          stride(cols * k, cols);
  const Formula most =
      tensor(identity(all / k), tagged(abreast, schedule.with(Parameter::Unroll, std::nullopt)));
  return all % k == 0 ? most : direct_sum(most, tensor(identity(all % k), expansion));
}

}  // namespace volute
