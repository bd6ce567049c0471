#include "formula/number/scalar_list.hpp"

#include <utility>

namespace volute {

ScalarList::ScalarList(std::vector<Scalar> scalars) : size_(count_of(scalars)) {
  Listed listed{std::move(scalars)};
  for (const Scalar& each : listed.scalars) {
    listed.complex = listed.complex || each.is_complex();
    listed.nonzeros += each.value() != 0 ? 1 : 0;
    listed.magnitudes |= Magnitudes(each.value());
  }
  listed_ = std::make_shared<const Listed>(std::move(listed));
}

ScalarList ScalarList::rearranged(Size size, Source source) const {
  ScalarList result = *this;
  result.size_ = size;
  result.spelling_.reset();
  result.source_ = [outer = std::move(source), inner = source_](Size index) {
    const std::optional<Size> place = outer(index);
    return place && inner ? inner(*place) : place;
  };
  return result;
}

const Scalar& ScalarList::operator[](Size index) const {
  static const Scalar& unlisted = *new Scalar(0);
  const std::optional<Size> place = source_ ? source_(index) : index;
  return place ? listed_->scalars[*place] : unlisted;
}

ScalarList ScalarList::spelled(std::string text, std::uint64_t hash) const {
  ScalarList result = *this;
  result.spelling_ = {std::move(text), hash};
  return result;
}

}  // namespace volute
