#include "codegen/simd/run_time_scaling.hpp"

#include <algorithm>
#include <optional>

#include "formula/error.hpp"

namespace volute {
namespace {

/// At most one for each factor of a scaling.
using RunTimeEntries = std::vector<std::optional<Scale::Entry>>;

const spl::RunTimeDiagonal& diagonal_of(const Scale::Entry& entry) {
  return *entry.diagonal.as<spl::RunTimeDiagonal>();
}

/// All vectors are asked for before any is loaded, so that they share loads and
/// shuffles.
class EntryMultiplier {
 public:
  using Value = Arithmetic::Value;

  EntryMultiplier(const LoopNest& nest, const CodeletContext& context, Arithmetic& arithmetic,
                  std::vector<Value>& x)
      : nest_(nest), context_(context), arithmetic_(arithmetic), x_(x) {}

  void apply(const RunTimeEntries& entries, Domain domain) {
    const bool by_parts = nest_.paired && domain == Domain::Real;
    for (std::size_t i = 0; i < entries.size(); i += by_parts ? 2 : 1) {
      const std::optional<Scale::Entry>& entry = entries[i];
      if (by_parts) {
        plan_parts(i / 2, entry, entries[i + 1]);
      } else if (entry && diagonal_of(*entry).entries.domain == Domain::Complex) {
        plan_complex(i, *entry);
      } else if (entry) {
        plan_real(i, nest_.paired ? 1 : parts_of(domain), *entry);
      }
    }
    loaded_ = context_.load_diagonals(wanted_);
    for (const std::function<void()>& step : steps_) step();
  }

 private:
  /// Asks for one part of an entry in each lane, and for pairs also of a second. Gives its place in
  /// `loaded_`.
  std::size_t want(const Scale::Entry& first, const Scale::Entry& second, Size part) {
    std::vector<DiagonalReal>& reals = wanted_.emplace_back();
    for (const Lane& lane : nest_.lanes) {
      reals.push_back(real_of(first, lane, part));
      if (nest_.paired) reals.push_back(real_of(second, lane, part));
    }
    return wanted_.size() - 1;
  }

  [[nodiscard]] DiagonalReal real_of(const Scale::Entry& entry, const Lane& lane, Size part) const {
    const NamedDiagonal& named = diagonal_of(entry).entries;
    const std::vector<Buffer>& buffers = context_.buffers;
    const auto buffer = std::find_if(buffers.begin(), buffers.end(),
                                     [&](const Buffer& each) { return each.name == named.name; });
    ensure(buffer != buffers.end(), "each run-time diagonal is a parameter");
    return {static_cast<BufferId>(buffer - buffers.begin()),
            entry.index.substitute(at_lane(nest_, lane)) * parts_of(named.domain) + part};
  }

  void plan_real(std::size_t factor, std::size_t vectors, const Scale::Entry& entry) {
    steps_.emplace_back([this, factor, vectors, w = want(entry, entry, 0)] {
      for (std::size_t i = factor * vectors; i < (factor + 1) * vectors; ++i)
        x_[i] = arithmetic_.fusable_product(x_[i], loaded_[w]);
    });
  }

  /// Neighbouring reals that are taken as a pair. One of them may have no entry.
  void plan_parts(std::size_t i, const std::optional<Scale::Entry>& re,
                  const std::optional<Scale::Entry>& im) {
    if (!re && !im) return;
    const int missing = !re ? 0 : !im ? 1 : -1;
    steps_.emplace_back([this, i, missing, w = want(re ? *re : *im, im ? *im : *re, 0)] {
      std::vector<Element> elements;
      elements.reserve(nest_.width());
      for (int lane = 0; lane < nest_.width(); ++lane)
        elements.push_back(
            {lane % 2 == missing ? context_.builder.constant(nest_.width(), {1}) : loaded_[w],
             lane});
      x_[i] = arithmetic_.fusable_product(x_[i], context_.shuffler.assemble(elements));
    });
  }

  void plan_complex(std::size_t i, const Scale::Entry& entry) {
    const Real sign = diagonal_of(entry).conjugated ? -1 : 1;
    const std::size_t first = want(entry, entry, 0);
    steps_.emplace_back([this, i, sign, first, second = want(entry, entry, 1)] {
      const Node a = loaded_[first], b = loaded_[second];
      if (!nest_.paired) {
        const Value re = x_[2 * i], im = x_[2 * i + 1];
        x_[2 * i] = arithmetic_.dot(re, a, arithmetic_.scaled(im, -sign), b);
        x_[2 * i + 1] = arithmetic_.dot(im, a, arithmetic_.scaled(re, sign), b);
      } else if (sign > 0 && context_.builder.target().isa->negated_addends) {
        x_[i] = arithmetic_.multiply_complex(x_[i], a, b);
      } else {
        const Value along = arithmetic_.multiply(x_[i], a);
        x_[i] = arithmetic_.add_rotated(along,
                                        arithmetic_.scaled(arithmetic_.multiply(x_[i], b), sign));
      }
    });
  }

  const LoopNest& nest_;
  const CodeletContext& context_;
  Arithmetic& arithmetic_;
  std::vector<Value>& x_;
  std::vector<std::vector<DiagonalReal>> wanted_;
  std::vector<Node> loaded_;
  std::vector<std::function<void()>> steps_;
};

}  // namespace

void apply_run_time_entries(Scaling& scaling, const LoopNest& nest, const CodeletContext& context,
                            Arithmetic& arithmetic, std::vector<Arithmetic::Value>& x) {
  RunTimeEntries entries;
  for (Scale& factor : scaling.factors) entries.push_back(factor.take_run_time_entry());
  if (std::any_of(entries.begin(), entries.end(),
                  [](const auto& each) { return each.has_value(); }))
    EntryMultiplier(nest, context, arithmetic, x).apply(entries, scaling.domain);
}

}  // namespace volute
