// GCC 12.2's std::filesystem::path gives its text as UTF-8, but takes text through mbrtowc, which
// msvcrt.dll cannot set to UTF-8. With that compiler, the linker sends those calls here.
#include <array>
#include <cwchar>
#include <utility>

#include "os/windows/win32.hpp"

#if defined(__GLIBCXX__) && _GLIBCXX_RELEASE < 13

/// A letter of two UTF-16 units takes two calls, of which the second consumes its last byte.
extern "C" std::size_t __wrap_mbrtowc(wchar_t* unit, const char* text, std::size_t bytes,
                                      std::mbstate_t* state) {
  auto& second_unit = *reinterpret_cast<wchar_t*>(state);
  if (second_unit != 0) {
    *unit = std::exchange(second_unit, 0);
    return 1;
  }
  std::array<wchar_t, 2> units{};
  for (std::size_t length = 1; length <= 4 && length <= bytes; ++length) {
    const int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text,
                                          static_cast<int>(length), units.data(), units.size());
    if (count == 0) continue;
    *unit = units[0];
    second_unit = units[1];
    return length + 1 - count;
  }
  return static_cast<std::size_t>(-1);
}

#endif
