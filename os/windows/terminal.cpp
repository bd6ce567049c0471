#include "os/terminal.hpp"

#include <fcntl.h>
#include <io.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "os/windows/win32.hpp"

namespace volute::os {
namespace {

HANDLE handle_of(std::FILE* stream) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
}

/// Nothing if it is no console.
std::optional<DWORD> console_mode_of(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0 ? std::optional(mode) : std::nullopt;
}

UINT code_page_before = 0;

}  // namespace

void restore_console() { SetConsoleOutputCP(code_page_before); }

void prepare_standard_streams() {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  for (std::FILE* stream : {stdout, stderr}) {
    if (const std::optional<DWORD> mode = console_mode_of(stream))
      SetConsoleMode(handle_of(stream), *mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  code_page_before = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] {
    std::fflush(nullptr);
    restore_console();
  });
}

// _isatty would also say so of the device NUL.
bool is_terminal(std::FILE* stream) { return console_mode_of(stream).has_value(); }

bool shows_colours(std::FILE* stream) {
  return (console_mode_of(stream).value_or(0) & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

// A console gives its input whole only as UTF-16.
std::optional<std::string> read_typed_line() {
  constexpr wchar_t control_z = 0x1A;
  std::wstring line;
  std::array<wchar_t, 4096> buffer{};
  while (!line.ends_with(L'\n')) {
    DWORD count = 0;
    SetLastError(ERROR_SUCCESS);
    ReadConsoleW(handle_of(stdin), buffer.data(), buffer.size(), &count, nullptr);
    if (count == 0) {
      const bool interrupted = GetLastError() == ERROR_OPERATION_ABORTED;
      std::puts("");
      return interrupted ? std::optional<std::string>("") : std::nullopt;
    }
    line.append(buffer.data(), count);
  }
  if (line.front() == control_z) return std::nullopt;
  line.resize(line.find_last_not_of(L"\r\n") + 1);
  return std::filesystem::path(line).string();
}

}  // namespace volute::os
