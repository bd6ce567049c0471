// What one request has worked out, kept for the next.
#pragma once

#include <atomic>
#include <exception>
#include <memory>

#include "formula/number/integers.hpp"

namespace volute {

/// The process's spare memo of a type, or a new one while another thread has that. No result may
/// depend on what it holds. It is not given back if it has grown past `most_bytes`, or if an
/// exception may have left it half changed. There is no lock that a fork could copy while it is
/// held.
template <class Memo>
class Borrowed {
 public:
  explicit Borrowed(Size most_bytes)
      : memo_(spare.memo.exchange(nullptr)), most_bytes_(most_bytes) {
    if (!memo_) memo_ = std::make_unique<Memo>();
  }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;

  ~Borrowed() {
    if (std::uncaught_exceptions() == exceptions_ && memo_->bytes() <= most_bytes_)
      memo_.reset(spare.memo.exchange(memo_.release()));
  }

  /// Frees the spare one.
  static void forget() { delete spare.memo.exchange(nullptr); }

  Memo& operator*() const { return *memo_; }
  Memo* operator->() const { return memo_.get(); }

 private:
  struct Spare {
    std::atomic<Memo*> memo = nullptr;
    ~Spare() { forget(); }
  };
  static inline Spare spare;

  std::unique_ptr<Memo> memo_;
  Size most_bytes_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace volute
