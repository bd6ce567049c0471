// Breakdown rules. A rule is an identity that writes a formula in terms of smaller ones.
//
// Search and the tests see only the record below, so a new rule needs its definition, its name at
// the end of this file and a line in the table, and nothing else.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "formula/spl/formula.hpp"

namespace volute {

/// One way in which a rule applies to a formula.
struct RuleApplication {
  /// What tells it from the rule's other applications, such as the two factors of a size.
  std::vector<Size> parameters;
  /// The formulas that are left to be broken down.
  std::vector<Formula> children;
};

/// The applications of a rule that has one, with these children.
inline std::vector<RuleApplication> one_application(std::vector<Formula> children) {
  return {{{}, std::move(children)}};
}

struct Rule {
  std::string_view name;
  std::string_view identity;
  /// Inside a codelet the rule would give nothing that another does not.
  bool for_loops_only = false;
  /// The rule saves operations only through the simplifier, so as loops it is never worth trying.
  bool for_codelets_only = false;
  /// None if the rule does not apply.
  std::vector<RuleApplication> (*applications)(const Formula&) = nullptr;
  /// The right side of the identity. Each child of the application may have been replaced by an
  /// equal formula, its expansion.
  Formula (*apply)(const Formula&, const RuleApplication&) = nullptr;
  /// Whether another rule does so much better on the formula that search passes over this one.
  bool (*is_outdone)(const Formula&) = nullptr;
};

/// Every rule. At least one applies to any formula.
std::span<const Rule* const> all_rules();

/// That of a DFT.
inline Size root_of(const Formula& dft) { return dft.as<spl::Dft>()->root; }

namespace rules {

// structure.cpp
extern const Rule direct;
extern const Rule operands;
/// It is not in the table: its applications are the identities of a RuleSet.
extern const Rule given;

// cooley_tukey.cpp
extern const Rule base;
extern const Rule cooley_tukey;
extern const Rule cooley_tukey_in_frequency;
extern const Rule four_step;
extern const Rule stockham;
extern const Rule split_radix;
extern const Rule good_thomas;

// modified_split_radix.cpp
extern const Rule modified_split_radix;

// primes.cpp
extern const Rule pairing;
extern const Rule definition;
extern const Rule rader;
extern const Rule bluestein;

// real_dft.cpp
extern const Rule complex_dft;
extern const Rule half_size;
extern const Rule real_cooley_tukey;
extern const Rule hartley;

// trigonometric.cpp
extern const Rule makhoul;
extern const Rule even_odd;
extern const Rule half_size_cosine;
extern const Rule odd_cosine;
extern const Rule sine_as_cosine;
extern const Rule cosine_extension;
extern const Rule sine_extension;
extern const Rule splitting;
extern const Rule folding;

// inverses.cpp
extern const Rule backwards;

// dimensions.cpp
extern const Rule squeeze;
extern const Rule row_column;
extern const Rule vector_radix;
extern const Rule hadamard;

// matrices.cpp
extern const Rule matrix_vector;
extern const Rule sum_tree;
extern const Rule row_blocks;
extern const Rule sparse;

// circulants.cpp
extern const Rule stencil;
extern const Rule sliding;
extern const Rule convolution;
extern const Rule diagonalise;

// pipelines.cpp
extern const Rule collapse;
extern const Rule group;
extern const Rule filter;
extern const Rule pruned_input;
extern const Rule pruned_output;

}  // namespace rules
}  // namespace volute
