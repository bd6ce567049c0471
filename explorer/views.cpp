#include "explorer/views.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "driver/choose.hpp"
#include "driver/generate.hpp"
#include "explorer/dag_views.hpp"
#include "explorer/pictures.hpp"
#include "explorer/tree_views.hpp"
#include "formula/error.hpp"
#include "formula/reference/matrix.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/edit_distance.hpp"
#include "formula/text/notation.hpp"
#include "formula/text/print.hpp"
#include "formula/text/vocabulary.hpp"
#include "rewrite/identities/identities.hpp"
#include "rewrite/lower/lower.hpp"
#include "rewrite/passes.hpp"

namespace volute {
namespace {

/// A request, which finds its ruletree when a view first asks.
class Subject {
 public:
  Subject(const Formula& formula, const Options& options, Paint paint)
      : formula(formula), options(options), paint(paint) {}

  const Formula& formula;
  const Options& options;
  const Paint paint;

  [[nodiscard]] Formula matrix() const { return normalised(formula, options.norm); }

  const Problem& problem() {
    if (!problem_) problem_ = problem_for(formula, options);
    return problem_.value();
  }

  const Ruletree& tree() {
    if (!tree_) tree_ = choose_ruletree(problem(), options, dags_);
    return tree_;
  }

  DrawnNode drawn() { return drawn_tree(tree(), dags_); }

  std::vector<ShownCodelet> codelets() {
    const Program program = lower(simplify(tree()->expansion), problem().arrays, problem().target);
    return codelets_of(stages_of(program.steps), dags_);
  }

 private:
  std::optional<Problem> problem_;
  Ruletree tree_;
  DagCache dags_;
};

std::string loops_view(Subject& subject) {
  if (subject.options.target == Backend::Mpi)
    return to_string(distribution_for(subject.formula, subject.options));
  const Problem& problem = subject.problem();
  const Formula& expansion = subject.tree()->expansion;
  Program before =
      lower_without_merging(simplify(expansion), problem.arrays.in.domain, problem.target);
  tidy_loops(before, problem.target);
  const bool complex = problem.formula.linearity() != Linearity::RealMatrix;
  return fmt::format(
      "{}{}\n{}\n{}\n{}",
      complex ? subject.paint.aside(
                    "Indices count reals: part p of the complex value e is at 2e + p.") +
                    "\n\n"
              : "",
      subject.paint.heading("Before merging, a stage for each factor:"), to_string(before),
      subject.paint.heading(fmt::format("After merging, for {} in {}:", problem.target.isa->name,
                                        name_of(problem.target.precision))),
      to_string(to_loops(expansion, problem.arrays, problem.target)));
}

std::string code_view(Subject& subject) {
  const Sources sources = generate(subject.formula, subject.options).sources;
  return sources.source.empty() ? sources.header : sources.source;
}

std::string matrix_picture(Subject& subject) {
  const Formula matrix = subject.matrix();
  return factors_picture(matrix,
                         matrix.is<spl::Product>() ? matrix.operands() : std::vector<Formula>());
}

struct View {
  using Renderer = std::string (*)(Subject&);

  std::string_view name;
  /// In the order of Medium.
  std::array<Renderer, 3> renderers;
};

constexpr std::array views{
    View{"text", {[](Subject& s) { return to_string(s.matrix()) + '\n'; }}},
    View{"unicode", {[](Subject& s) { return unicode_text(s.matrix()) + '\n'; }}},
    View{"latex", {[](Subject& s) { return latex_text(s.matrix()) + '\n'; }}},
    View{"matrix", {[](Subject& s) { return matrix_text(s.matrix()); }, matrix_picture}},
    View{"ruletree",
         {[](Subject& s) { return tree_text(s.drawn(), s.paint); },
          [](Subject& s) { return tree_picture(s.drawn()); },
          [](Subject& s) { return tree_dot(s.drawn()); }}},
    View{"formula",
         {[](Subject& s) { return to_string(expanded(s.tree())) + '\n'; },
          [](Subject& s) { return factors_picture(s.matrix(), layers_of(expanded(s.tree()))); }}},
    View{"loops", {loops_view}},
    View{"dag",
         {[](Subject& s) { return dag_text(s.codelets(), s.paint); },
          [](Subject& s) { return flow_picture(expanded(s.tree())); },
          [](Subject& s) { return dag_dot(s.codelets()); }}},
    View{"code", {code_view}},
};

std::vector<std::string> views_in(Medium medium) {
  std::vector<std::string> names;
  for (const View& view : views) {
    if (view.renderers.at(static_cast<std::size_t>(medium)) != nullptr)
      names.emplace_back(view.name);
  }
  return names;
}

}  // namespace

std::vector<std::string> view_names() { return views_in(Medium::Text); }

Formula expanded(const Ruletree& tree) { return simplify(untagged(tree->expansion)); }

std::string render(const Formula& formula, const std::string& view, Medium medium,
                   const Options& options, Paint paint) {
  const auto* found =
      std::ranges::find_if(views, [&](const View& each) { return each.name == lower_case(view); });
  const std::string choices = fmt::format("choose one of {}", fmt::join(views_in(medium), ", "));
  if (found == views.end())
    throw BadInput(fmt::format("unknown view '{:.60}'", view),
                   did_you_mean(view, view_names(), choices));
  const View::Renderer renderer = found->renderers.at(static_cast<std::size_t>(medium));
  if (renderer == nullptr)
    throw BadInput(fmt::format("the view {} has no {}", found->name,
                               medium == Medium::Svg ? "picture" : "form for Graphviz"),
                   choices);
  Subject subject(formula, options, paint);
  return renderer(subject);
}

}  // namespace volute
