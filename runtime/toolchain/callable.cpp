#include "runtime/toolchain/callable.hpp"

#include "formula/error.hpp"
#include "runtime/toolchain/spread.hpp"

namespace volute {

int Callable::operator()(const std::vector<void*>& pointers) const {
  return spread(pointers,
                [&](auto... each) { return entry_point<int(decltype(each)...)>()(each...); });
}

int Callable::launch(const std::vector<void*>& pointers, Size batch) const {
  return spread(pointers, [&](auto... each) {
    return entry_point<int(decltype(each)..., std::size_t, void*)>()(each..., batch, nullptr);
  });
}

int Callable::through_host(const std::vector<void*>& pointers, Size batch) const {
  return spread(pointers, [&](auto... each) {
    return entry_point<int(decltype(each)..., std::size_t)>("_host")(each..., batch);
  });
}

std::function<void(Size)> Callable::repeated(const std::vector<void*>& pointers) const {
  return spread(pointers, [&](auto... each) -> std::function<void(Size)> {
    auto* const entry = entry_point<int(decltype(each)...)>();
    return [=, owner = symbols_](Size times) {
      auto* const run = entry;
      for (Size i = 0; i < times; ++i) run(each...);
    };
  });
}

int Callable::init() const { return entry_point<int()>("_init")(); }

std::function<void(Size)> Callable::repeated_work(const std::vector<void*>& pointers,
                                                  void* work) const {
  return spread(pointers, [&](auto... each) -> std::function<void(Size)> {
    auto* const entry = entry_point<void(decltype(each)..., void*)>("_work");
    return [=, owner = symbols_](Size times) {
      auto* const run = entry;
      for (Size i = 0; i < times; ++i) run(each..., work);
    };
  });
}

}  // namespace volute
