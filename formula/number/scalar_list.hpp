#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formula/number/magnitudes.hpp"
#include "formula/number/scalar.hpp"

namespace volute {

/// The entries of a listed matrix or diagonal. Rules put a matrix's entries into many orders, and
/// all of those share one copy.
class ScalarList {
 public:
  /// Where an entry of a rearranged list comes from; nothing for a zero.
  using Source = std::function<std::optional<Size>(Size)>;

  ScalarList(std::vector<Scalar> scalars);  // NOLINT(google-explicit-constructor)
  ScalarList(std::initializer_list<Scalar> scalars) : ScalarList(std::vector(scalars)) {}

  /// A list in which each entry of this one stands, and perhaps zeros. nonzeros() counts each entry
  /// once.
  [[nodiscard]] ScalarList rearranged(Size size, Source source) const;

  /// How a formula names its leaf where it does not list the entries, as in Mat(@mel.npy).
  struct Spelling {
    std::string text;
    /// That of a file, whose name may stand for other entries at another time; else 0.
    std::uint64_t hash = 0;
  };
  [[nodiscard]] ScalarList spelled(std::string text, std::uint64_t hash = 0) const;
  /// A rearranged list has none.
  [[nodiscard]] const std::optional<Spelling>& spelling() const { return spelling_; }

  [[nodiscard]] Size size() const { return size_; }
  const Scalar& operator[](Size index) const;

  /// Whether any is complex by its spelling.
  [[nodiscard]] bool is_complex() const { return listed_->complex; }
  [[nodiscard]] Size nonzeros() const { return listed_->nonzeros; }
  [[nodiscard]] const Magnitudes& magnitudes() const { return listed_->magnitudes; }

 private:
  struct Listed {
    std::vector<Scalar> scalars;
    bool complex = false;
    Size nonzeros = 0;
    Magnitudes magnitudes{};
  };

  std::shared_ptr<const Listed> listed_;
  Size size_;
  /// Empty for the listed order.
  Source source_;
  std::optional<Spelling> spelling_;
};

}  // namespace volute
