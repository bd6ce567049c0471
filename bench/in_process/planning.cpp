// How long volute::compile takes, and how fast the code of `quick` is. With any argument, only the
// former.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include "timing.hpp"

namespace {

constexpr std::array transforms{"DFT",  "IDFT", "RDFT", "IRDFT", "DCT1", "DCT2", "DCT3", "DCT4",
                                "DST1", "DST2", "DST3", "DST4",  "DHT",  "WHT",  "MDCT", "IMDCT"};

struct Request {
  std::string formula;
  std::string precision;

  [[nodiscard]] volute::CompiledFunction compile(const char* search) const {
    return volute::compile(volute::parse(formula), {{"precision", precision}, {"search", search}});
  }
};

/// Each transform in turn, at sizes up to 65536: any, or those with no prime factor above 7.
std::vector<Request> random_requests(std::size_t count, bool smooth) {
  std::mt19937 random(smooth ? 2 : 1);
  std::vector<Request> all;
  while (all.size() < count) {
    const std::string name = transforms.at(all.size() % transforms.size());
    auto size = static_cast<unsigned>(2 + random() % 65535), rest = size;
    if (name == "WHT") size = rest = 2U << random() % 16;
    for (const unsigned prime : {2, 3, 5, 7}) {
      while (rest % prime == 0) rest /= prime;
    }
    if ((smooth && rest > 1) || (name.ends_with("MDCT") && size % 2 == 1)) continue;
    all.push_back({name + '(' + std::to_string(size) + ')', random() % 2 == 0 ? "f32" : "f64"});
  }
  return all;
}

void time_requests(const char* label, const std::vector<Request>& requests) {
  std::vector<std::pair<double, std::string>> times;
  for (const Request& each : requests)
    times.emplace_back(1e3 * seconds_for([&] { static_cast<void>(each.compile("quick")); }),
                       each.formula + ' ' + each.precision);
  const double first = times.front().first;
  std::ranges::sort(times);
  std::printf("%s: median %.1f ms, worst %.1f ms for %s, first %.1f ms\n", label,
              times[times.size() / 2].first, times.back().first, times.back().second.c_str(),
              first);
}

void time_repetition() {
  constexpr int count = 100000;
  const volute::ParsedFormula formula = volute::parse("DFT(1024)");
  const volute::Settings settings{{"search", "quick"}};
  volute::compile(formula, settings);
  const double seconds = seconds_for([&] {
    for (int i = 0; i < count; ++i) volute::compile(formula, settings);
  });
  const double with_parsing = seconds_for([&] {
    for (int i = 0; i < count; ++i) volute::compile(volute::parse("DFT(1024)"), settings);
  });
  std::printf("the same request again: %.2f us, or %.2f us with parsing\n", 1e6 * seconds / count,
              1e6 * with_parsing / count);
}

double speed_of_quick(const Request& request) {
  using Signature = std::remove_pointer_t<EntryPoint>;
  const volute::CompiledFunction standard = request.compile("model"),
                                 quick = request.compile("quick");
  const std::vector<double> times =
      race({standard.address<Signature>(), quick.address<Signature>()}, quick);
  return times[0] / times[1];
}

void compare_speeds(const char* label, const std::vector<Request>& requests) {
  double logarithms = 0;
  std::pair<double, std::string> worst{1e9, ""};
  for (const Request& each : requests) {
    const double speed = speed_of_quick(each);
    logarithms += std::log(speed);
    worst = std::min(worst, {speed, each.formula + ' ' + each.precision});
  }
  std::printf("%s: quick runs at %.2f of the default, and at %.2f for %s\n", label,
              std::exp(logarithms / static_cast<double>(requests.size())), worst.first,
              worst.second.c_str());
}

}  // namespace

int main(int count, char** /*arguments*/) {
  time_requests("any size", random_requests(800, false));
  time_requests("smooth sizes", random_requests(400, true));
  time_repetition();
  if (count > 1) return 0;
  compare_speeds("any size", random_requests(64, false));
  compare_speeds("smooth sizes", random_requests(64, true));
}
