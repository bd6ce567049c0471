// The three ways in which Volute fails: the user's input is wrong, the machine lacks something, or
// Volute has a bug. Only the first two are part of the interface.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace volute {

/// A failure that the user can mend: what() is the cause, and hint() the remedy.
class Error : public std::runtime_error {
 public:
  Error(const std::string& cause, std::string hint);

  [[nodiscard]] const std::string& hint() const { return hint_; }

  /// Points at a byte of the user's text. The first call wins, as it names the innermost place.
  void locate(std::string_view text, std::size_t offset);

  /// Puts a file, or a line of one, before the cause.
  void add_context(const std::string& context) { context_ = context + ": " + context_; }

  /// The cause, the place under a caret, and the hint, as shown to the user.
  [[nodiscard]] std::string report() const;

 private:
  std::string context_;
  std::string hint_;
  std::string excerpt_;
};

/// The request is not valid.
class BadInput : public Error {
 public:
  using Error::Error;
};

/// The request is valid, but this machine cannot serve it.
class Unavailable : public Error {
 public:
  using Error::Error;
};

/// Runs `action`, and puts the place before any error that the input is to blame for.
template <class Action>
auto at_place(const std::string& place, Action action) try {
  return action();
} catch (BadInput& error) {
  error.add_context(place);
  throw;
}

/// States an invariant of Volute itself, and throws std::logic_error if it does not hold.
void ensure(bool holds, std::string_view invariant);

}  // namespace volute
