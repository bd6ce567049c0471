// The Windows API. The program's manifest makes UTF-8 its code page, so the functions whose names
// end in A take Volute's strings as they are.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <memory>
#include <optional>
#include <string>
#include <system_error>

namespace volute::os {

/// It is closed with its last copy.
using Handle = std::shared_ptr<void>;

/// Empty for either of the values by which a function says that it failed.
inline Handle owned(HANDLE handle) {
  return handle == nullptr || handle == INVALID_HANDLE_VALUE ? nullptr
                                                             : Handle(handle, CloseHandle);
}

inline std::error_code error_unless(bool success) {
  return success ? std::error_code()
                 : std::error_code(static_cast<int>(GetLastError()), std::system_category());
}

/// Gives the console, which outlives the program, the code page that it had.
void restore_console();

struct StandardHandles {
  HANDLE input;
  HANDLE output;
  HANDLE error;
};

/// A process, and a job object that ends it and all that it starts when that is closed.
struct Child {
  Handle process;
  Handle family;
};

/// Nothing if it cannot be started. Without a program, the line's first word is looked up in PATH.
/// It inherits those handles and `further`, which need not be marked as inheritable.
std::optional<Child> start_child(const char* program, std::string line,
                                 const StandardHandles& streams, HANDLE further = nullptr);

}  // namespace volute::os
