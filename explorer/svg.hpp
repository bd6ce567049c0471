// The little of SVG that the pictures need.
#pragma once

#include <string>
#include <string_view>

#include "formula/number/complex.hpp"

namespace volute {

class Svg {
 public:
  /// About how wide a text is.
  static double width_of(std::string_view text);

  /// The phase gives the hue, with dark blue for 1 and orange for -1, and a magnitude below 1 is
  /// paler.
  static std::string colour_of(const Complex& value);

  void text(double x, double y, std::string_view words, std::string_view anchor = "middle",
            std::string_view colour = "#222");
  void element(const std::string& markup) { body_ += markup + '\n'; }
  /// A ring of the colours, around a centre.
  void phase_wheel(double x, double y);

  [[nodiscard]] std::string finish(double width, double height) const;

 private:
  std::string body_;
};

}  // namespace volute
