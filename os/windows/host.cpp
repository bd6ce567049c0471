#include "os/host.hpp"

#include <fmt/format.h>

#include <array>

#include "os/windows/win32.hpp"

namespace volute::os {
namespace {

std::string fact_of_processor(const char* name) {
  std::array<char, 256> text{};
  DWORD room = text.size();
  if (RegGetValueA(HKEY_LOCAL_MACHINE, R"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)", name,
                   RRF_RT_REG_SZ, nullptr, text.data(), &room) != ERROR_SUCCESS)
    return "unknown";
  const std::string fact = text.data();
  return fact.substr(0, fact.find_last_not_of(' ') + 1);
}

}  // namespace

// The identifier has the numbers of the family and the model.
std::string processor() {
  return fmt::format("{}, {}", fact_of_processor("ProcessorNameString"),
                     fact_of_processor("Identifier"));
}

}  // namespace volute::os
