#include "os/host.hpp"

#include <fmt/format.h>

#include <array>
#include <fstream>
#include <map>

#ifdef __APPLE__
#include <sys/sysctl.h>
#endif

namespace volute::os {

#ifdef __APPLE__

std::string processor() {
  std::array<char, 256> name{};
  std::size_t room = name.size() - 1;
  const bool known = sysctlbyname("machdep.cpu.brand_string", name.data(), &room, nullptr, 0) == 0;
  return known ? name.data() : "unknown";
}

#else

std::string processor() {
  std::map<std::string, std::string> facts;
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos || colon == 0) continue;
    facts[line.substr(0, line.find_last_not_of(" \t", colon - 1) + 1)] =
        line.substr(colon + 2, line.find_last_not_of(' ') - colon - 1);
  }
  // A virtual machine may give many generations one name, so the numbers go with it.
  if (facts.contains("cpu family"))
    return fmt::format("{}, family {}, model {}", facts["model name"], facts["cpu family"],
                       facts["model"]);
  if (facts.contains("CPU part"))
    return fmt::format("Arm, implementer {}, part {}", facts["CPU implementer"], facts["CPU part"]);
  return "unknown";
}

#endif

}  // namespace volute::os
