#include "runtime/callable.hpp"

#include "formula/error.hpp"

namespace volute {
namespace {

/// Calls `use` with the pointers as separate arguments.
template <class Use>
auto spread(const std::vector<void*>& p, Use use) {
  ensure(p.size() >= 2 && p.size() <= 4, "each side has one or two arrays");
  if (p.size() == 2) return use(p[0], p[1]);
  return p.size() == 3 ? use(p[0], p[1], p[2]) : use(p[0], p[1], p[2], p[3]);
}

}  // namespace

int Callable::operator()(const std::vector<void*>& pointers) const {
  return spread(pointers, [&](auto... each) {
    return library_.function<int(decltype(each)...)>(name_)(each...);
  });
}

int Callable::launch(const std::vector<void*>& pointers, Size batch) const {
  return spread(pointers, [&](auto... each) {
    return library_.function<int(decltype(each)..., std::size_t, void*)>(name_)(each..., batch,
                                                                                nullptr);
  });
}

int Callable::through_host(const std::vector<void*>& pointers, Size batch) const {
  return spread(pointers, [&](auto... each) {
    return library_.function<int(decltype(each)..., std::size_t)>(name_ + "_host")(each..., batch);
  });
}

std::function<void(Size)> Callable::repeated(const std::vector<void*>& pointers) const {
  return spread(pointers, [&](auto... each) -> std::function<void(Size)> {
    auto* const entry = library_.function<int(decltype(each)...)>(name_);
    return [=, library = library_](Size times) {
      auto* const run = entry;
      for (Size i = 0; i < times; ++i) run(each...);
    };
  });
}

int Callable::init() const { return library_.function<int()>(name_ + "_init")(); }

std::function<void(Size)> Callable::repeated_work(const std::vector<void*>& pointers,
                                                  void* work) const {
  return spread(pointers, [&](auto... each) -> std::function<void(Size)> {
    auto* const entry = library_.function<void(decltype(each)..., void*)>(name_ + "_work");
    return [=, library = library_](Size times) {
      auto* const run = entry;
      for (Size i = 0; i < times; ++i) run(each..., work);
    };
  });
}

}  // namespace volute
