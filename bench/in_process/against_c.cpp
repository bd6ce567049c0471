// The speed of machine code relative to the compiled C of the same ruletree, for each class.
// Its arguments are the file of classes, a folder for the libraries, and an instruction set.
#include <dlfcn.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <future>
#include <sstream>
#include <string>
#include <utility>

#include "timing.hpp"

namespace {

/// Where code lies can change its speed by a tenth, so each side is loaded so many times.
constexpr std::size_t copies = 3;

struct Case {
  std::string label;
  std::vector<volute::CompiledFunction> functions;
  std::filesystem::path library;
};

Case prepare(const std::string& text, const std::string& isa, const std::string& precision,
             const std::filesystem::path& folder) {
  const std::size_t end = std::min(text.find(" --"), text.size());
  const volute::ParsedFormula formula = volute::parse(text.substr(0, end));
  volute::Settings settings{{"isa", isa}, {"precision", precision}};
  std::istringstream options(text.substr(end));
  for (std::string flag, value; options >> flag >> value;) settings[flag.substr(2)] = value;
  Case made{text + ", " + precision, {}, {}};
  while (made.functions.size() < copies) {
    settings["name"] = "copy" + std::to_string(made.functions.size());
    settings["ruletree"] =
        made.functions.emplace_back(volute::compile(formula, settings)).ruletree();
  }

  const char* const compiler = std::getenv("CC");
  const std::string command = std::string(compiler != nullptr ? compiler : "gcc") +
                              " -O2 -fopenmp -shared -fPIC -fno-semantic-interposition copy0.c";
  const volute::GeneratedFiles& files = made.functions.front().files();
  const std::filesystem::path own =
      folder / std::to_string(std::hash<std::string>()(command + files.source));
  made.library = own / "a.out";
  if (std::filesystem::exists(made.library)) return made;
  std::filesystem::create_directories(own);
  std::ofstream(own / "copy0.h") << files.header;
  std::ofstream(own / "copy0.c") << files.source;
  if (std::system(("cd '" + own.string() + "' && " + command).c_str()) != 0)
    throw std::runtime_error("cannot compile " + made.label);
  return made;
}

double relative_speed(const Case& each) {
  std::vector<EntryPoint> all;
  for (std::size_t i = 0; i < copies; ++i) {
    const std::string file = each.library.string() + std::to_string(i);
    std::filesystem::copy_file(each.library, file, std::filesystem::copy_options::skip_existing);
    all.push_back(reinterpret_cast<EntryPoint>(dlsym(dlopen(file.c_str(), RTLD_NOW), "copy0")));
  }
  // With threads they take turns, so that the idle workers of one do not spin beside the other.
  const bool apart = each.label.find("--threads") != std::string::npos;
  std::vector<double> times =
      apart ? race(std::exchange(all, {}), each.functions.front()) : std::vector<double>();
  for (const volute::CompiledFunction& function : each.functions)
    all.push_back(function.address<std::remove_pointer_t<EntryPoint>>());
  for (const double time : race(all, each.functions.front())) times.push_back(time);
  return *std::min_element(times.begin(), times.begin() + copies) /
         *std::min_element(times.begin() + copies, times.end());
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4) return 2;
  std::ifstream classes(arguments[1]);
  for (std::string name, line; classes >> name && std::getline(classes >> std::ws, line);) {
    if (name == "#") continue;
    std::vector<std::pair<double, std::string>> speeds;
    std::istringstream cases(line);
    for (std::string text; std::getline(cases, text, '|');) {
      auto floats = std::async(prepare, text, arguments[3], "f32", arguments[2]);
      const Case doubles = prepare(text, arguments[3], "f64", arguments[2]);
      for (const Case& each : {floats.get(), doubles})
        speeds.emplace_back(relative_speed(each), each.label);
    }
    double logarithms = 0;
    for (const auto& [speed, label] : speeds) logarithms += std::log(speed);
    std::ranges::sort(speeds);
    std::printf("%-8s %.3f   worst %.2f for %s, then %.2f for %s\n", name.c_str(),
                std::exp(logarithms / static_cast<double>(speeds.size())), speeds[0].first,
                speeds[0].second.c_str(), speeds[1].first, speeds[1].second.c_str());
    std::fflush(stdout);
  }
}
