#pragma once

#include <string>

namespace volute {

/// Colours for a terminal, or none.
struct Paint {
  bool on = false;

  [[nodiscard]] std::string rule(const std::string& text) const { return in("36", text); }
  [[nodiscard]] std::string number(const std::string& text) const { return in("33", text); }
  [[nodiscard]] std::string aside(const std::string& text) const { return in("2", text); }
  [[nodiscard]] std::string heading(const std::string& text) const { return in("1", text); }
  [[nodiscard]] std::string alarm(const std::string& text) const { return in("1;31", text); }

 private:
  [[nodiscard]] std::string in(const std::string& code, const std::string& text) const {
    return on ? "\033[" + code + 'm' + text + "\033[0m" : text;
  }
};

}  // namespace volute
