#include "rewrite/fixed/shifts.hpp"

#include <map>

#include "formula/number/reproducible.hpp"

namespace volute {
namespace {

/// With `prescaled`, so many levels of butterflies still halve their sums.
constexpr int halving_levels = 2;

// In units of the last bit: the largest error of a rounding and of a factor, the bias of a half,
// and variances.
constexpr double rounding_error = 0.5, factor_error = 1, bias_of_halving = 0.25;
constexpr double noise_of_halving = 1.0 / 16, noise_of_product = 1.0 / 12;
/// Of uniform noise between -1 and 1.
constexpr double power_of_loudest_noise = 1.0 / 3;
/// A sum that has no difference beside it takes a second instruction to undo more bias than this.
constexpr double harmless_bias = 0.4;

class ShiftPlacer {
 public:
  ShiftPlacer(const RangedDag& ranged, Precision precision, const Shift& shift, bool prescaled)
      : ranged_(ranged),
        precision_(precision),
        shift_(shift),
        prescaled_(prescaled),
        plans_(ranged.nodes.size()),
        values_(ranged.nodes.size()) {
    body_.dag.bits = fraction_bits_of(precision);
  }

  ShiftedBody run(const std::vector<HeldReal>& inputs,
                  const std::vector<std::optional<int>>& exponents) {
    for (std::size_t i = 0; i < exponents.size(); ++i) {
      if (const std::optional<int> exponent = exponents[i]) want(ranged_.outputs[i], *exponent);
    }
    for (auto node = static_cast<int>(plans_.size()) - 1; node >= 0; --node) plan(node);
    for (int node = 0; node < count_of(plans_); ++node) {
      const RangedDag::Node& own = ranged_.nodes[node];
      if (own.op == Op::Input) {
        values_[node] = {inputs[own.a], emit({Op::Input, own.a}), own.bound};
      } else if (const std::optional<int> exponent = plans_[node].exponent) {
        values_[node] = value_of(own, *exponent, plans_[node].operands);
      }
    }
    for (std::size_t i = 0; i < exponents.size(); ++i) {
      const Held output =
          exponents[i] ? at(values_[ranged_.outputs[i]], exponents[i].value_or(0)) : zero(0);
      body_.dag.outputs.push_back(output.node);
      body_.outputs.push_back(output);
    }
    body_.dag.inputs = count_of(inputs);
    body_.dag.factors = count_of(body_.factors);
    return std::move(body_);
  }

 private:
  using Op = FixedDag::Op;

  struct Plan {
    /// First the lowest that a user wants, and then its own. None if it has no user.
    std::optional<int> exponent;
    /// The exponent that its operands are shifted to.
    int operands = 0;

    friend bool operator==(const Plan&, const Plan&) = default;
  };

  struct Held : HeldReal {
    int node = -1;
    /// On the exact value.
    double bound = 0;
  };

  void want(int node, int exponent) {
    if (node < 0) return;
    std::optional<int>& wanted = plans_[node].exponent;
    wanted = std::min(wanted.value_or(exponent), exponent);
  }

  /// A node takes the exponent that its users want, as far as that costs no instruction.
  void plan(int number) {
    const RangedDag::Node& node = ranged_.nodes[number];
    auto& [own, operands] = plans_[number];
    if (!own || node.op == Op::Input || node.op == Op::Zero) return;
    const int wanted = *own, highest = operands = ranged_.highest_operand(node);
    if (const std::optional<int> k = ranged_.shift_of(node)) {
      operands = wanted - *k;
    } else if (!node.adds()) {
      const double largest = ranged_.factors[node.factor].largest;
      own = largest > 0 ? std::max(wanted, highest + covering_exponent(largest)) : wanted;
    } else if (prescaled_ && wanted >= node.exponent &&
               node.exponent + halving_levels <= shift_.bits) {
      // Each level that a shift goes ahead doubles its noise, and each level after it halves that.
      const int ahead = wanted - node.exponent;
      const bool noise_fades = ahead <= 1 || wanted + ahead + halving_levels < shift_.bits;
      own = operands = noise_fades ? wanted : node.exponent;
    } else {
      own = std::clamp(wanted, highest, highest + 1);
    }
    if (node.adds()) sums_.emplace(std::minmax(node.a, node.b), number);
    want(node.a, operands);
    want(node.b, operands);
  }

  Held value_of(const RangedDag::Node& node, int exponent, int operands) {
    if (node.op == Op::Zero) return zero(exponent);
    if (const std::optional<int> k = ranged_.shift_of(node)) {
      const Held& a = values_[node.a];
      return {{a.exponent + *k, std::ldexp(a.worst_error, *k), std::ldexp(a.bias, *k),
               std::ldexp(a.noise, 2 * *k)},
              a.node,
              node.bound};
    }
    const Held a = at(values_[node.a], operands),
               b = node.b < 0 ? a : at(values_[node.b], operands);
    if (node.adds())
      return exponent > operands ? half_of(node, a, b) : sum_of(node.op, a, b, node.bound);
    const RangedDag::Factor& factor = ranged_.factors[node.factor];
    return node.scales() ? product_of(a, factor, node.op, exponent)
                         : rotation_of(node, a, b, exponent);
  }

  [[nodiscard]] double last_bit(int exponent) const {
    return std::ldexp(1.0, exponent - body_.dag.bits);
  }

  /// Once a value may have saturated by more than its last bit, the bounds no longer hold.
  [[nodiscard]] bool may_overflow(const Held& x) const {
    return shift_.missing_bits() > 0 ||
           x.bound + x.worst_error > std::ldexp(1.0, x.exponent) - last_bit(x.exponent);
  }

  Held zero(int exponent) { return {{exponent}, emit({Op::Zero})}; }

  Held at(Held x, int exponent) {
    if (body_.dag.nodes[x.node].op == Op::Zero) return zero(exponent);
    if (x.exponent < exponent) return product_of(x, {{}, 1, 1}, Op::TimesRe, exponent);
    for (int doublings = 0; x.exponent > exponent; --x.exponent) {
      if (doublings++ <= body_.dag.bits)
        x.node = emit({.op = Op::Add, .a = x.node, .b = x.node, .saturates = true});
      x.worst_error += last_bit(x.exponent - 1);
    }
    return x;
  }

  static Held exact_sum(Op op, const Held& a, const Held& b, double bound) {
    return {{a.exponent, a.worst_error + b.worst_error,
             op == Op::Add ? a.bias + b.bias : a.bias - b.bias, a.noise + b.noise},
            -1,
            bound};
  }

  Held sum_of(Op op, const Held& a, const Held& b, double bound) {
    Held sum = exact_sum(op, a, b, bound);
    const bool saturates = may_overflow(sum);
    if (saturates) sum.worst_error += last_bit(sum.exponent);
    sum.node = emit({.op = op, .a = a.node, .b = b.node, .saturates = saturates});
    return sum;
  }

  /// The other output of a node's butterfly, if that is halved too.
  [[nodiscard]] const RangedDag::Node* sibling_of(const RangedDag::Node& node) const {
    const Plan& own = plans_[&node - ranged_.nodes.data()];
    const auto [first, last] = sums_.equal_range(std::minmax(node.a, node.b));
    for (auto other = first; other != last; ++other) {
      if (ranged_.nodes[other->second].op != node.op && plans_[other->second] == own)
        return &ranged_.nodes[other->second];
    }
    return nullptr;
  }

  /// A halving instruction rounds down. Subtracting its result from an operand rounds up.
  [[nodiscard]] bool should_round_up(const RangedDag::Node& node, const RangedDag::Node* sibling,
                                     const Held& half, double bias_of_sum) const {
    const double bit = last_bit(half.exponent);
    // That subtraction cannot saturate.
    if (may_overflow(half)) return false;
    // Alone, it takes a second instruction, as on x86 any halved difference does.
    if (sibling == nullptr)
      return half.bias < -harmless_bias * bit || (prescaled_ && node.subtracts());
    // One output of a butterfly goes each way. After shifts, the sum goes against its bias.
    if (prescaled_) return node.subtracts() == (bias_of_sum > -bias_of_halving * bit / 2);
    // Otherwise the earlier and the later output take turns, from one level to the next.
    return (sibling < &node) == ((shift_.bits - half.exponent) % 2 == 0);
  }

  Held half_of(const RangedDag::Node& node, const Held& a, const Held& b) {
    Held half = exact_sum(node.op, a, b, node.bound);
    const double bit = last_bit(++half.exponent);
    half.worst_error += rounding_error * bit;
    half.noise += noise_of_halving * bit * bit;
    const RangedDag::Node* const sibling = sibling_of(node);
    const bool rounds_up = should_round_up(node, sibling, half, a.bias + b.bias);
    half.bias += (rounds_up ? bias_of_halving : -bias_of_halving) * bit;
    const bool reversed = sibling != nullptr && sibling->a != node.a;
    const int first = reversed ? b.node : a.node, second = reversed ? a.node : b.node;
    if (node.subtracts()) {
      half.node = rounds_up ? emit({Op::Subtract, a.node, emit({Op::HalfAdd, first, second})})
                            : emit({Op::HalfSubtract, a.node, b.node});
    } else {
      half.node = rounds_up ? emit({Op::Subtract, first, emit({Op::HalfSubtract, first, second})})
                            : emit({Op::HalfAdd, a.node, b.node});
    }
    return half;
  }

  /// The factor that takes a value from one exponent to another.
  int number_of(Scale factor, int from, int to) {
    factor.constant *= ldexp(Real(1), from - to);
    const auto number = std::ranges::find(body_.factors, factor) - body_.factors.begin();
    if (number == count_of(body_.factors)) body_.factors.push_back(std::move(factor));
    return static_cast<int>(number);
  }

  Held product_of(const Held& x, const RangedDag::Factor& factor, Op part, int exponent) {
    const double bit = last_bit(exponent);
    const Complex& c = factor.scale.constant;
    Held y{{exponent, factor.largest * x.worst_error + (rounding_error + factor_error) * bit, 0,
            factor.mean_square * x.noise + noise_of_product * bit * bit},
           emit({part, x.node, -1, number_of(factor.scale, x.exponent, exponent)}),
           factor.largest * x.bound};
    if (factor.scale.is_constant()) {
      const auto real = static_cast<double>(c.real());
      y.bias = real * x.bias;
      // No factor reaches 1 or -1, so a loud operand shows that they are off by a whole bit.
      if (std::ldexp(std::abs(real), x.exponent) > std::ldexp(1.0, exponent) - bit / 2)
        y.noise += power_of_loudest_noise * bit * bit;
    } else {
      y.noise += factor.mean_square * x.bias * x.bias;
    }
    // A shift has ties, which go up.
    if (const double ratio = factor.largest * last_bit(x.exponent) / bit;
        factor.scale.is_constant() && std::ldexp(1.0, std::ilogb(ratio)) == ratio && ratio < 1)
      y.bias += ratio / 2 * bit;
    return y;
  }

  /// x86 cannot saturate the sum of two wide products of q31, so those are rounded apart too.
  Held rotation_of(const RangedDag::Node& node, const Held& a, const Held& b, int exponent) {
    const RangedDag::Factor& factor = ranged_.factors[node.factor];
    const double bit = last_bit(exponent);
    Held y{{exponent,
            factor.largest * reproducible::hypot(a.worst_error, b.worst_error) +
                (2 * (rounding_error + factor_error) + 1) * bit,
            0,
            factor.mean_square * (a.noise + b.noise + a.bias * a.bias + b.bias * b.bias) / 2 +
                noise_of_product * bit * bit},
           -1,
           node.bound};
    const bool saturates = may_overflow(y);
    if (!prescaled_ && !(saturates && precision_ == Precision::Q31)) {
      y.node = emit({node.op, a.node, b.node, number_of(factor.scale, a.exponent, exponent),
                     node.conjugated, saturates});
      return y;
    }
    // Constant parts of one magnitude share their products.
    const bool real = node.op == Op::ProductRe;
    bool subtracts = real != node.conjugated;
    const int along = product_of(real ? a : b, part_of(factor, true), Op::TimesRe, exponent).node;
    const bool constant = factor.scale.is_constant();
    subtracts = subtracts != (constant && factor.scale.constant.imag() < 0);
    const int across = product_of(real ? b : a, part_of(factor, false),
                                  constant ? Op::TimesRe : Op::TimesIm, exponent)
                           .node;
    y.noise += noise_of_product * bit * bit;
    y.node = emit({.op = subtracts ? Op::Subtract : Op::Add,
                   .a = along,
                   .b = across,
                   .saturates = saturates});
    return y;
  }

  /// A constant's real part, or the magnitude of its imaginary part. Any other factor stays whole.
  static RangedDag::Factor part_of(RangedDag::Factor factor, bool real) {
    Complex& c = factor.scale.constant;
    if (factor.scale.is_constant()) c = real ? c.real() : abs(c.imag());
    return factor;
  }

  int emit(const FixedDag::Node& node) {
    const auto [known, is_new] =
        numbers_.try_emplace(node, static_cast<int>(body_.dag.nodes.size()));
    if (is_new) body_.dag.nodes.push_back(node);
    return known->second;
  }

  const RangedDag& ranged_;
  Precision precision_;
  Shift shift_;
  bool prescaled_;
  std::vector<Plan> plans_;
  /// The sums and differences that are needed, by their operands.
  std::multimap<std::pair<int, int>, int> sums_;
  std::vector<Held> values_;
  ShiftedBody body_;
  std::map<FixedDag::Node, int> numbers_;
};

}  // namespace

ShiftedBody place_shifts(const RangedDag& ranged, const std::vector<HeldReal>& inputs,
                         const std::vector<std::optional<int>>& exponents, Precision precision,
                         const Shift& shift, bool prescaled) {
  return ShiftPlacer(ranged, precision, shift, prescaled).run(inputs, exponents);
}

}  // namespace volute
