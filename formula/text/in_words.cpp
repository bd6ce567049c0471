#include "formula/text/in_words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formula/spl/transforms.hpp"

namespace volute {
namespace {

struct Definition {
  std::string_view title;
  /// What y[k] is.
  std::string_view sum;
};

Definition definition_in_words(Family family) {
  switch (family) {
    case Family::Dft:
      return {"discrete Fourier transform", "the sum over j of x[j] exp(-2 pi i jk/n)"};
    case Family::Idft:
      return {"backward discrete Fourier transform", "the sum over j of x[j] exp(+2 pi i jk/n)"};
    case Family::Rdft:
      return {"discrete Fourier transform of real data",
              "the sum over j of x[j] exp(-2 pi i jk/n), for k up to n/2"};
    case Family::Irdft:
      return {"backward discrete Fourier transform to real data",
              "the sum over j < n of x[j] exp(+2 pi i jk/n), where only x[0] to x[n/2] are given "
              "and x[n-j] is the conjugate of x[j]; the imaginary parts of x[0] and, for an even "
              "n, of x[n/2] are ignored"};
    case Family::Dct1:
      return {"cosine transform of type I",
              "x[0] + (-1)^k x[n-1] + twice the sum over the other j of x[j] cos(pi jk/(n-1))"};
    case Family::Dct2:
      return {"cosine transform of type II", "twice the sum over j of x[j] cos(pi (j+1/2)k/n)"};
    case Family::Dct3:
      return {"cosine transform of type III",
              "x[0] + twice the sum over the other j of x[j] cos(pi j(k+1/2)/n)"};
    case Family::Dct4:
      return {"cosine transform of type IV",
              "twice the sum over j of x[j] cos(pi (j+1/2)(k+1/2)/n)"};
    case Family::Dst1:
      return {"sine transform of type I", "twice the sum over j of x[j] sin(pi (j+1)(k+1)/(n+1))"};
    case Family::Dst2:
      return {"sine transform of type II", "twice the sum over j of x[j] sin(pi (j+1/2)(k+1)/n)"};
    case Family::Dst3:
      return {"sine transform of type III",
              "(-1)^k x[n-1] + twice the sum over the other j of x[j] sin(pi (j+1)(k+1/2)/n)"};
    case Family::Dst4:
      return {"sine transform of type IV", "twice the sum over j of x[j] sin(pi (j+1/2)(k+1/2)/n)"};
    case Family::Dht:
      return {"Hartley transform", "the sum over j of x[j] (cos(2 pi jk/n) + sin(2 pi jk/n))"};
    case Family::R2hc:
      return {"real Fourier transform to halfcomplex order",
              "the real part of X[k] for k up to n/2, and else the imaginary part of X[n-k], where "
              "X[k] is the sum over j of x[j] exp(-2 pi i jk/n)"};
    case Family::Hc2r:
      return {"backward real Fourier transform from halfcomplex order",
              "x[0] + twice the sum over 0 < j < n/2 of x[j] cos(2 pi jk/n) - x[n-j] sin(2 pi "
              "jk/n), plus (-1)^k x[n/2] for an even n"};
    case Family::Wht:
      return {
          "Walsh-Hadamard transform",
          "the sum over j of x[j] (-1)^b, where b counts the bits that are set in both j and k"};
    case Family::Mdct:
      return {"modified cosine transform",
              "the sum over j < 2n of x[j] cos(pi (j+1/2+n/2)(k+1/2)/n)"};
    case Family::Dct5:
      return {"cosine transform of type V",
              "x[0] + twice the sum over the other j of x[j] cos(pi jk/(n-1/2))"};
    case Family::Dct6:
      return {"cosine transform of type VI",
              "(-1)^k x[n-1] + twice the sum over the other j of x[j] cos(pi (j+1/2)k/(n-1/2))"};
    case Family::Dct7:
      return {"cosine transform of type VII",
              "x[0] + twice the sum over the other j of x[j] cos(pi j(k+1/2)/(n-1/2))"};
    case Family::Dct8:
      return {"cosine transform of type VIII",
              "twice the sum over j of x[j] cos(pi (j+1/2)(k+1/2)/(n+1/2))"};
    case Family::Dst5:
      return {"sine transform of type V",
              "twice the sum over j of x[j] sin(pi (j+1)(k+1)/(n+1/2))"};
    case Family::Dst6:
      return {"sine transform of type VI",
              "twice the sum over j of x[j] sin(pi (j+1/2)(k+1)/(n+1/2))"};
    case Family::Dst7:
      return {"sine transform of type VII",
              "twice the sum over j of x[j] sin(pi (j+1)(k+1/2)/(n+1/2))"};
    case Family::Dst8:
      return {
          "sine transform of type VIII",
          "(-1)^k x[n-1] + twice the sum over the other j of x[j] sin(pi (j+1/2)(k+1/2)/(n-1/2))"};
    case Family::Imdct: break;
  }
  return {"transposed modified cosine transform",
          "the sum over j of x[j] cos(pi (k+1/2+n/2)(j+1/2)/n), for k < 2n"};
}

std::string layout_in_words(const ArrayMap& map, std::string_view real) {
  const Size values = map.reals() / parts_of(map.domain);
  const bool batched = map.transforms() > 1;
  std::string text = batched ? fmt::format("{} transforms of ", map.transforms()) : "";
  const std::string one = fmt::format("{} {}", real.starts_with('i') ? "an" : "a", real);
  if (map.domain == Domain::Real) {
    text += fmt::format("{} real values, each {}", values, one);
  } else if (map.split) {
    text += fmt::format(
        "{} complex values, as {} in the array of real parts and one in the array of imaginary "
        "parts",
        values, one);
  } else {
    text += fmt::format("{} complex values, each two {}s: the real part, then the imaginary part",
                        values, real);
  }
  if (!batched && map.is_dense() && map.axes.size() == 1 && map.origin == 0) return text;

  std::string place = map.origin > 0 ? std::to_string(map.origin / map.value_length()) : "", bounds;
  const auto indices = [&](const std::vector<Dimension>& dimensions, char letter) {
    std::vector<std::string> names;
    for (const auto& [extent, stride] : dimensions) {
      const bool several = dimensions.size() > 1;
      names.push_back(letter + (several ? std::to_string(names.size()) : ""));
      place += fmt::format("{}{}*{}",
                           stride < 0      ? " - "
                           : place.empty() ? ""
                                           : " + ",
                           std::abs(stride) / map.value_length(), names.back());
      if (several)
        bounds += fmt::format("{} {} < {}", bounds.empty() ? ", for" : ",", names.back(), extent);
    }
    return names.size() > 1 ? fmt::format("({})", fmt::join(names, ", ")) : names.front();
  };
  const std::string transform = batched ? " of transform " + indices(map.loops, 'i') : "",
                    value = indices(map.axes, 'j');
  return text +
         fmt::format("; value {}{} is {} values from the start{}", value, transform, place, bounds);
}

}  // namespace

std::string meaning_in_words(const Formula& formula) {
  const std::optional<spl::Transform> named = as_transform(formula);
  if (const auto* dft = formula.as<spl::Dft>(); dft != nullptr && !named) {
    return fmt::format(
        "a discrete Fourier transform, for n = {}: y[k] is the sum over j of x[j] exp({} times 2 "
        "pi i jk/n)",
        formula.rows(), dft->root);
  }
  if (formula.shape().has_map) return "the factors of the formula in turn, from right to left";
  if (!named) return "a vector times the matrix that the formula stands for";
  const auto [title, sum] = definition_in_words(named->family);
  if (named->extents.size() == 1)
    return fmt::format("the {}, for n = {}: y[k] is {}", title, named->extents[0], sum);
  const bool halved = is_real_dft(named->family);
  return fmt::format(
      "the {}, on a row-major array of {}. Along {} dimension, of n points, y[k] is {}{}", title,
      fmt::join(named->extents, " by "), halved ? "the last" : "each", sum,
      halved ? ". The others take the complex transform with the same sign" : "");
}

std::string scaling_in_words(const Specification& specification) {
  if (specification.norm == Norm::None) return "none beyond that";
  const Formula transform = transform_to_normalise(specification.formula);
  if (!same(transform, specification.formula))
    return fmt::format("for {}, {}", brief(transform),
                       scaling_in_words({transform, specification.norm}));
  if (specification.norm == Norm::Ortho) {
    const std::optional<spl::Transform> named = as_transform(specification.formula);
    const Family family = named ? named->family : Family::Dft;
    if (is_halfcomplex(family))
      return "divided by sqrt(n) for each dimension, with the parts of each complex bin weighted "
             "by sqrt(2) so that it is orthonormal";
    const Ends in = inputs_on_symmetry(family), out = outputs_on_symmetry(family);
    const bool weighted = in.first || in.last || out.first || out.last;
    return fmt::format(
        R"(as with SciPy's norm="ortho": divided by sqrt({}) for each dimension{})",
        family == Family::Dct1     ? "2(n-1)"
        : family == Family::Dst1   ? "2(n+1)"
        : has_odd_type(family)     ? (weighted ? "2n-1" : "2n+1")
        : is_trigonometric(family) ? "2n"
                                   : "n",
        weighted ? ", and with the weights of sqrt(2) at the ends that make it orthonormal" : "");
  }
  const Formula after = weights_of(specification.formula, specification.norm).after;
  const auto* factor = after.as<spl::Scaled>();
  return fmt::format(
      R"(as with SciPy's norm="{}": {})", name_of(specification.norm),
      factor != nullptr ? "every output times " + factor->factor.text() : "none in this direction");
}

std::string diagonals_in_words(const std::vector<NamedDiagonal>& diagonals, std::string_view real) {
  std::string text;
  for (const NamedDiagonal& each : diagonals) {
    text += fmt::format(
        "{} is {} {}s{}; ", each.name, each.reals(), real,
        each.domain == Domain::Complex ? ", with real and imaginary parts in turn" : "");
  }
  return text + "all transforms of a call use the same entries, which must not overlap the output";
}

std::string side_in_words(const ArrayMap& map, Precision precision, End end) {
  const ScalarType type = map.type.value_or(precision);
  std::string text;
  for (const ArrayMap& input : map.inputs)
    text += fmt::format("{}in{} has {}", text.empty() ? "" : "; then ", &input - map.inputs.data(),
                        layout_in_words(input, c_name_of(type)));
  if (text.empty()) text = layout_in_words(map, c_name_of(type));
  if (is_half(type))
    text += type == ScalarType::F16 ? ". Each uint16_t holds the bits of an IEEE binary16"
                                    : ". Each uint16_t holds the bits of a bfloat16";
  if (map.type && range_of(type) && end == End::Output)
    text += ". Results are rounded to nearest and saturated, and a NaN gives 0";
  return text;
}

}  // namespace volute
