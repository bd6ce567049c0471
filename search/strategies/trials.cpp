#include "search/strategies/trials.hpp"

#include <algorithm>
#include <thread>

#include "formula/error.hpp"
#include "runtime/interruption.hpp"
#include "runtime/parallel.hpp"
#include "runtime/verify/timing.hpp"
#include "search/cost/gpu/assembled_model.hpp"
#include "search/cost/gpu/stopwatch.hpp"
#include "search/cost/stopwatch.hpp"
#include "search/space/family.hpp"
#include "search/strategies/quick.hpp"

namespace volute {
namespace {

constexpr double largest_batch = 16;
constexpr std::size_t fewest_finalists = 2, most_finalists = 10;
/// Among thousands of short timings, the best few are partly luck.
constexpr std::size_t most_semifinalists = 24, semifinalists_of_a_family = 6;
/// A C compiler favours other families than the machine code did.
constexpr std::size_t finalists_of_a_family = 2;
/// The model is seldom wrong by more than this factor.
constexpr double benefit_of_doubt = 1.5;
/// How many search points may be proposed for each one that is wanted.
constexpr std::size_t patience = 25;
/// Code this much longer than the default's would take the budget of many others to compile.
constexpr Size most_extra_instructions = 8000;
/// The candidates of a long search for the fewest operations would fill the memory.
constexpr std::size_t most_remembered = 4096;
constexpr std::size_t most_kept_drafts = 64;

Unit unit_of(const Problem& problem, Strategy strategy) {
  if (problem.objective != Objective::Time)
    return problem.objective == Objective::Operations ? Unit::Operations : Unit::Bytes;
  const bool timed = is_timed(strategy) && (!problem.target.is_gpu() || find_gpu());
  return timed ? Unit::Seconds : Unit::PredictedCycles;
}

std::unique_ptr<Meter> meter_for(Unit unit, const Problem& problem, const SearchOptions& options,
                                 DagCache& dags) {
  // What an untimed strategy finds depends on the request alone.
  if (unit == Unit::PredictedCycles && is_timed(options.strategy)) {
    if (const std::optional<Ptxas> ptxas = Ptxas::find())
      return std::make_unique<AssembledModel>(problem, *ptxas, dags);
  }
  if (unit != Unit::Seconds) return std::make_unique<Counter>();
  if (problem.target.is_gpu()) return std::make_unique<GpuStopwatch>(problem, dags);
  return std::make_unique<Stopwatch>(problem, options.seed, dags);
}

double final_seconds(const SearchOptions& options) {
  return std::min(2.0, options.budget_seconds / 20);
}

/// The most that compiling and checking the finalists should take.
double delivery_seconds(const SearchOptions& options) {
  return std::min(options.budget_seconds / 5, stop_requested() ? 1 : never);
}

std::vector<Candidate> candidates_of(const std::vector<Trial>& trials) {
  std::vector<Candidate> candidates;
  candidates.reserve(trials.size());
  for (const Trial& trial : trials) candidates.push_back(trial.candidate);
  return candidates;
}

bool is_cheaper(const Trial& a, const Trial& b) { return a.cost < b.cost; }

}  // namespace

void discount_narrow_leads(std::span<Trial> finalists, double default_cost) {
  constexpr double clear_lead = 1.1;
  for (Trial& each : finalists) {
    if (each.titles.empty() && !each.candidate.schedule.has(Parameter::Serial) &&
        each.cost < default_cost && default_cost < clear_lead * each.cost)
      each.cost = never;
  }
}

Trials::Trials(const Problem& problem, const SearchOptions& options, DagCache& dags)
    : problem_(problem),
      options_(options),
      dags_(dags),
      unit_(unit_of(problem, options.strategy)),
      start_(now()),
      meter_(meter_for(unit_, problem, options, dags)),
      space_(problem),
      ranking_(problem, dags),
      dice_(options.seed),
      breeder_(problem, space_, dice_,
               options.guided ? &ranking_.shortlist_for({}).codelets() : nullptr),
      favourites_(options.strategy == Strategy::Quick
                      ? std::vector{volute::assess(quick_plan(problem), problem, dags)}
                      : ranking_.favourites()) {
  const auto seconds_to_deliver = [&](std::size_t count) {
    return meter_->seconds_to_deliver(std::vector(count, favourites_.front()));
  };
  // The default joins the fewest finalists.
  seconds_to_finish_ =
      (unit_ == Unit::Seconds ? 2 * final_seconds(options) : 0) +
      std::clamp(delivery_seconds(options), seconds_to_deliver(fewest_finalists + 1),
                 seconds_to_deliver(most_finalists));
  for (const Candidate& favourite : favourites_)
    assessed_.emplace(to_string(favourite.tree()), favourite);
  read({favourites_.front()});
}

const Candidate& Trials::assess(const SearchPoint& point) {
  const std::string text = to_string(point.tree());
  if (!assessed_.contains(text)) assess_ahead({&point, 1});
  return assessed_.at(text);
}

void Trials::assess_ahead(std::span<const SearchPoint> points) {
  if (assessed_.size() >= most_remembered) assessed_.clear();
  struct Job {
    const std::string& text;
    Candidate& candidate;
    std::shared_ptr<const Code> code{};
    std::string fault{};
  };
  std::vector<Job> jobs;
  for (const SearchPoint& point : points) {
    const auto [place, is_new] =
        assessed_.try_emplace(to_string(point.tree()), Candidate{point, never});
    if (is_new) jobs.push_back({place->first, place->second});
  }
  for_each_in_parallel(jobs.size(), [&](std::size_t i) {
    problem_.checkpoint.pass();
    try {
      Job& job = jobs[i];
      job.code = std::make_shared<Code>(
          draft(job.candidate.tree(), problem_.arrays, problem_.target, dags_));
      job.candidate = volute::assess(job.candidate, problem_, job.code);
    } catch (const BadInput&) {
      // It is past a limit that other search points keep to.
    } catch (const std::logic_error& error) {
      jobs[i].fault = error.what();
    }
  });
  for (const Job& job : jobs) {
    if (!job.fault.empty()) failures_.push_back({job.text, job.fault});
    if (unit_ == Unit::Seconds) latest_drafts_.push_back(job.code);
  }
  while (latest_drafts_.size() > most_kept_drafts) latest_drafts_.pop_front();
}

void Trials::look_ahead(std::span<const SearchPoint> points, std::size_t next) {
  const std::size_t step = 2 * std::max(1U, std::thread::hardware_concurrency());
  if (next % step == 0) assess_ahead(points.subspan(next, std::min(step, points.size() - next)));
}

bool Trials::may_run(const Candidate& candidate) const {
  const Candidate& standard = favourites_.front();
  const bool too_long =
      unit_ == Unit::Seconds &&
      candidate.instructions > 2 * standard.instructions + most_extra_instructions;
  return candidate.is_feasible() && !too_long && (!candidate.falls_back || standard.falls_back) &&
         (!candidate.wastes_memory || standard.wastes_memory) &&
         candidate.price_of_noise <= standard.price_of_noise;
}

bool Trials::is_worth_trying(const SearchPoint& point) {
  if (tried_.contains(to_string(point.tree()))) return false;
  if (unit_ != Unit::Seconds) return true;
  const Candidate& candidate = assess(point);
  return may_run(candidate) && !costs_.contains(candidate.fingerprint) &&
         (!guided() || candidate.cost <= benefit_of_doubt * favourites_.front().cost);
}

std::vector<SearchPoint> Trials::collect(std::size_t count,
                                         const std::function<SearchPoint()>& propose) {
  std::vector<SearchPoint> points;
  std::set<std::string> texts;
  for (std::size_t proposals = 0;
       proposals < patience * count && points.size() < count && goes_on();) {
    std::vector<SearchPoint> fresh;
    for (; fresh.size() < count - points.size() && proposals < patience * count; ++proposals) {
      SearchPoint point = propose();
      const std::string text = to_string(point.tree());
      if (!tried_.contains(text) && texts.insert(text).second) fresh.push_back(std::move(point));
    }
    if (unit_ == Unit::Seconds) assess_ahead(fresh);
    std::ranges::copy_if(fresh, std::back_inserter(points),
                         [&](const SearchPoint& point) { return is_worth_trying(point); });
  }
  return points;
}

std::vector<double> Trials::try_out(const std::vector<SearchPoint>& points) {
  std::vector<std::optional<std::size_t>> fingerprints;
  std::vector<Candidate> batch;
  for (auto point = points.begin(); point != points.end() && goes_on(); ++point) {
    look_ahead(points, point - points.begin());
    tried_.insert(to_string(point->tree()));
    const Candidate& candidate = assess(*point);
    fingerprints.push_back(may_run(candidate) ? std::optional(candidate.fingerprint)
                                              : std::nullopt);
    if (fingerprints.back() && costs_.emplace(candidate.fingerprint, never).second)
      batch.push_back(candidate);
    if (static_cast<double>(batch.size() + 1) >
        std::min(largest_batch, seconds_left() / seconds_for_each_))
      read(std::exchange(batch, {}));
  }
  read(batch);
  std::vector<double> costs(points.size(), never);
  for (std::size_t i = 0; i < fingerprints.size(); ++i) {
    if (fingerprints[i]) costs[i] = costs_.at(*fingerprints[i]);
  }
  return costs;
}

void Trials::read(const std::vector<Candidate>& batch) {
  if (batch.empty()) return;
  problem_.checkpoint.pass();
  const double begin = now();
  const std::vector<Reading> readings = meter_->read(batch);
  seconds_for_each_ = (now() - begin) / static_cast<double>(batch.size());
  for (std::size_t i = 0; i < batch.size(); ++i) {
    costs_[batch[i].fingerprint] = readings[i].cost;
    if (!readings[i].fault.empty())
      failures_.push_back({to_string(batch[i].tree()), readings[i].fault});
    if (readings[i].cost < never) history_.push_back({batch[i], readings[i].cost, now() - start_});
  }
  if (now() > last_told_ + 0.5 && !history_.empty()) tell(leaders(1).front().cost, false);
}

double Trials::seconds_left() const {
  if (!is_timed(options_.strategy)) return never;
  return start_ + options_.budget_seconds - seconds_to_finish_ - now();
}

bool Trials::goes_on() const {
  return !stop_requested() && count_of(tried_) < options_.most_evaluations &&
         seconds_left() > 2 * seconds_for_each_;
}

double Trials::room() const {
  // The first candidate is timed for longer than the others, and leaves the other cores idle.
  constexpr double gain_of_batches = 6;
  constexpr double seconds_per_instruction = 2e-6, seconds_per_point = 1e-4;
  const double each =
      unit_ == Unit::Seconds
          ? seconds_for_each_ / (history_.size() == 1 ? gain_of_batches : 1)
          : seconds_per_point +
                seconds_per_instruction * static_cast<double>(favourites_.front().instructions);
  return std::min(seconds_left() / each,
                  static_cast<double>(options_.most_evaluations - count_of(tried_)));
}

std::vector<Trial> Trials::leaders(std::size_t count, std::size_t of_a_family) const {
  std::vector<const Trial*> heap;
  heap.reserve(history_.size());
  for (const Trial& trial : history_) heap.push_back(&trial);
  const auto ranks_lower = [](const Trial* a, const Trial* b) {
    return std::pair(a->cost, a) > std::pair(b->cost, b);
  };
  std::ranges::make_heap(heap, ranks_lower);
  FamilyQuota quota(of_a_family);
  std::vector<Trial> first;
  for (; first.size() < count && !heap.empty(); heap.pop_back()) {
    std::ranges::pop_heap(heap, ranks_lower);
    if (quota.admits(heap.back()->candidate)) first.push_back(*heap.back());
  }
  return first;
}

void Trials::tell(double best_cost, bool finished) {
  last_told_ = now();
  if (!options_.progress || !is_timed(options_.strategy)) return;
  options_.progress({options_.strategy, count_of(tried_), best_cost, unit_,
                     std::max(0.0, start_ + options_.budget_seconds - now()), finished});
}

std::vector<Trial> Trials::semifinal() {
  // Each is made and run again, which has to fit the time that is held back.
  const double affordable = final_seconds(options_) / seconds_for_each_;
  std::vector<Trial> best = leaders(most_finalists, finalists_of_a_family);
  if (unit_ == Unit::Seconds && affordable > most_finalists && history_.size() > most_finalists &&
      !stop_requested()) {
    best = leaders(static_cast<std::size_t>(std::min<double>(affordable, most_semifinalists)),
                   semifinalists_of_a_family);
    const std::vector<Reading> readings =
        meter_->confirm(candidates_of(best), final_seconds(options_) / 2);
    for (std::size_t i = 0; i < best.size(); ++i) best[i].cost = readings[i].cost;
    std::ranges::stable_sort(best, is_cheaper);
    FamilyQuota quota(finalists_of_a_family);
    std::erase_if(best, [&](const Trial& each) { return !quota.admits(each.candidate); });
  }
  while (best.size() > most_finalists ||
         (best.size() > fewest_finalists &&
          meter_->seconds_to_deliver(candidates_of(best)) > delivery_seconds(options_)))
    best.pop_back();
  return best;
}

SearchResult Trials::finish() {
  problem_.checkpoint.pass();
  std::vector<Trial> finalists = semifinal();
  const auto enter = [&](const Candidate& candidate) -> Trial& {
    const auto same_code = std::ranges::find_if(finalists, [&](const Trial& each) {
      return each.candidate.fingerprint == candidate.fingerprint;
    });
    return same_code != finalists.end() ? *same_code
                                        : finalists.emplace_back(Trial{candidate, never, 0});
  };
  if (costs_.at(favourites_.front().fingerprint) < never || finalists.empty()) {
    Trial& first = enter(favourites_.front());
    if (options_.strategy != Strategy::Quick) first.titles.emplace_back("default");
  }
  const Size own = count_of(finalists);
  for (const auto& [name, tree] : options_.rivals) {
    const Candidate& rival = assess(point_of(tree));
    if (rival.is_feasible()) enter(rival).titles.push_back(name);
  }

  const std::vector<Candidate> candidates = candidates_of(finalists);
  const std::vector<Reading> readings = meter_->confirm_as_delivered(
      candidates, std::min(final_seconds(options_), stop_requested() ? 0.3 : never));
  for (std::size_t i = 0; i < finalists.size(); ++i) {
    finalists[i].cost = readings[i].cost;
    if (!readings[i].fault.empty())
      failures_.push_back({to_string(candidates[i].tree()), readings[i].fault});
  }
  const auto standard =
      std::ranges::find(finalists, favourites_.front().fingerprint,
                        [](const Trial& each) { return each.candidate.fingerprint; });
  if (unit_ == Unit::Seconds && problem_.target.threads > 1 && standard != finalists.end())
    discount_narrow_leads(finalists, standard->cost);
  Trial& best = *std::min_element(finalists.begin(), finalists.begin() + own, is_cheaper);
  best.titles.emplace_back(name_of(options_.strategy));
  const Ruletree own_best = best.candidate.tree();
  std::ranges::stable_sort(finalists, is_cheaper);
  if (!failures_.empty() && finalists.front().cost == never) {
    throw std::logic_error("no candidate works; " + failures_.front().fault +
                           ", for the ruletree " + failures_.front().ruletree);
  }
  while (finalists.size() > 1 && finalists.back().cost == never) finalists.pop_back();
  tell(finalists.front().cost, true);
  return {.strategy = options_.strategy,
          .unit = unit_,
          .finalists = std::move(finalists),
          .own_best = own_best,
          .history = std::move(history_),
          .failures = std::move(failures_),
          .evaluations = count_of(tried_),
          .points = space_.count(),
          .seconds = now() - start_,
          .interrupted = stop_requested(),
          .compiler = meter_->compiler()};
}

}  // namespace volute
