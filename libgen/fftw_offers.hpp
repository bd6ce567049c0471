// Which of FFTW's plans a function can serve.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formula/spl/specification.hpp"

namespace volute {

/// As fftw/plans.c has it.
struct FftwOffer {
  /// For each dimension. Those of one point are left out where they change nothing.
  std::vector<Size> extents;
  std::vector<std::string_view> kinds;
  Size batch;
  bool in_place;
  /// In values: the input's stride and distance, and then the output's.
  std::vector<Size> spacing;

  friend bool operator==(const FftwOffer&, const FftwOffer&) = default;
};

/// Nothing unless it is one of FFTW's transforms, or a tensor product of its real ones, without a
/// norm and not split.
std::optional<FftwOffer> offer_for(const Specification& specification);

}  // namespace volute
