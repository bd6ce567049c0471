#include "runtime/toolchain/callable.hpp"

#include "formula/error.hpp"
#include "runtime/toolchain/spread.hpp"

namespace volute {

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
