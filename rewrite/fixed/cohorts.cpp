#include "rewrite/fixed/cohorts.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include "formula/error.hpp"

namespace volute {
namespace {

/// Calls `visit` with the number of an access and a real that it reaches, for all of those.
template <class Visit>
void for_each_real(const LoopNest& nest, const std::vector<Access>& accesses, Visit visit) {
  for_each_iteration(nest.loops, nest.free_variable(), [&](std::span<const Size> values) {
    for (std::size_t i = 0; i < accesses.size(); ++i) {
      if (const Access& access = accesses[i]) visit(i, access->evaluate(values));
    }
  });
}

}  // namespace

Cohorts cohorts_of(const Program& program) {
  const std::vector<const Stage*> stages = stages_of(program.steps);
  Cohorts cohorts;
  int count = 2;
  for (const Stage* stage : stages) {
    for (const LoopNest& nest : stage->nests) {
      Cohorts::OfNest& own = cohorts.of[&nest];
      own.gather.resize(nest.gather.size(), Cohorts::none);
      for (const Access& access : nest.scatter)
        own.scatter.push_back(!access                            ? Cohorts::none
                              : stage->target == Program::output ? Cohorts::output
                                                                 : count++);
    }
  }

  boost::disjoint_sets_with_storage<> tied(count);
  std::vector<int> readings(count);
  for (BufferId id = 0; id < count_of(program.buffers); ++id) {
    if (id == Program::output) continue;
    std::vector<int> writers(program.buffers[id].length,
                             id == Program::input ? Cohorts::input : Cohorts::none),
        times(writers.size());
    const auto read = [&](int& cohort, Size real) {
      const int writer = writers[real];
      ensure(writer != Cohorts::none, "what is read has been written");
      if (cohort != Cohorts::none && cohort != writer) tied.union_set(cohort, writer);
      cohort = writer;
      readings[writer] = std::max(readings[writer], ++times[real]);
    };
    for (const Stage* stage : stages) {
      for (const LoopNest& nest : stage->nests) {
        Cohorts::OfNest& own = cohorts.of[&nest];
        if (stage->source == id)
          for_each_real(nest, nest.gather,
                        [&](std::size_t i, Size real) { read(own.gather[i], real); });
        if (stage->target == id)
          for_each_real(nest, nest.scatter,
                        [&](std::size_t i, Size real) { writers[real] = own.scatter[i]; });
      }
    }
  }

  cohorts.readings.resize(count);
  for (int each = 0; each < count; ++each) {
    int& most = cohorts.readings[tied.find_set(each)];
    most = std::max(most, readings[each]);
  }
  for (auto& [nest, own] : cohorts.of) {
    for (std::vector<int>* side : {&own.gather, &own.scatter}) {
      for (int& cohort : *side)
        cohort = cohort == Cohorts::none ? cohort : static_cast<int>(tied.find_set(cohort));
    }
  }
  return cohorts;
}

}  // namespace volute
