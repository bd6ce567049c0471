#include "cli/options.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>

#include "cli/commands.hpp"
#include "formula/error.hpp"
#include "formula/vocabulary.hpp"

namespace volute::cli {
namespace {

template <class Value>
using Words = std::vector<std::pair<std::string, Value>>;

template <class Value>
Words<Value> words_for(const std::vector<Value>& values) {
  Words<Value> words;
  for (const Value value : values) words.emplace_back(name_of(value), value);
  return words;
}

/// An option whose value is one of a few words, in any letter case. The first is the default.
template <class Target, class Value>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Target& target,
                        const Words<Value>& words, const std::string& help) {
  std::string list;
  for (const auto& word : words) list += (list.empty() ? "" : "|") + word.first;
  const auto set = [&target, flag, words, list](const std::string& text) {
    const auto found = std::find_if(words.begin(), words.end(), [&](const auto& word) {
      return word.first == lower_case(text);
    });
    if (found == words.end())
      throw BadInput(fmt::format("{} cannot be '{}'", flag, text), "choose one of " + list);
    target = found->second;
  };
  return app.add_option_function<std::string>(flag, set, help)->type_name(list);
}

/// An option whose value is a number, which `set` takes.
template <class Number, class Set>
CLI::Option* add_number(CLI::App& app, const std::string& flag, const std::string& help, Set set) {
  const auto read = [flag, set](const std::string& text) {
    Number value{};
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (status != std::errc() || end != text.data() + text.size()) {
      throw BadInput(fmt::format("{} cannot be '{:.60}'", flag, text),
                     std::is_floating_point_v<Number> ? "give a plain number"
                     : std::is_signed_v<Number>       ? "give a whole number"
                                                      : "give a whole number from 0");
    }
    set(value);
  };
  return app.add_option_function<std::string>(flag, read, help)->type_name("N");
}

void add_layout_options(CLI::App& app, Options& options) {
  DataLayout& layout = options.layout;
  const auto add = [&](const std::string& flag, const std::string& help, auto set) {
    add_number<Size>(app, flag, help, set)->group("Layout");
  };
  add("--batch", "How many transforms one call does (1); for CUDA, one check or timing",
      [&](Size n) { layout.batch = n; });
  // Options take effect in this order, so those for one side win.
  add("--stride", "From one value to the next, a complex value counting once (1)",
      [&](Size n) { layout.in.stride = layout.out.stride = n; });
  add("--dist", "From one transform to the next (length times stride)",
      [&](Size n) { layout.in.distance = layout.out.distance = n; });
  add("--in-stride", "The stride of the input alone", [&](Size n) { layout.in.stride = n; });
  add("--out-stride", "The stride of the output alone", [&](Size n) { layout.out.stride = n; });
  add("--in-dist", "The distance of the input alone", [&](Size n) { layout.in.distance = n; });
  add("--out-dist", "The distance of the output alone", [&](Size n) { layout.out.distance = n; });
  app.add_flag("--split", layout.split, "Separate arrays for real and imaginary parts")
      ->group("Layout");
  app.add_flag("--in-place", layout.in_place,
               "One array as input and output; real DFTs have padded rows")
      ->group("Layout");
}

}  // namespace

void add_timing_options(CLI::App& app, Options& options, int default_budget) {
  std::string isas = "native";
  for (const Isa& isa : all_isas()) isas += fmt::format("|{}", isa.name);
  const auto set_isa = [&options](const std::string& text) {
    options.isa = lower_case(text);
    std::erase(options.isa, ' ');
    find_isas(options.isa);
  };
  app.add_option_function<std::string>(
         "--isa", set_isa,
         "The instruction set; portable, or several between commas, picks one when the code runs")
      ->type_name(isas);
  app.preparse_callback(
      [&options, default_budget](std::size_t) { options.budget_seconds = default_budget; });
  add_number<double>(app, "--budget", fmt::format("The most time to take ({})", default_budget),
                     [&](double seconds) { options.budget_seconds = seconds; })
      ->type_name("SECONDS")
      ->group("Search");
  add_number<std::uint64_t>(app, "--seed", "Fixes the random choices and the random input (0)",
                            [&](std::uint64_t seed) { options.seed = seed; })
      ->group("Search");
}

void add_search_options(CLI::App& app, Options& options) {
  add_choice(app, "--target", options.target,
             Words<Backend>{{"cpu", Backend::Cpu}, {"cuda", Backend::Cuda}},
             "C for a processor, or CUDA for a GPU");
  add_choice(app, "--precision", options.precision,
             words_for<Precision>({Precision::F64, Precision::F32}), "double or float");
  add_choice(app, "--norm", options.norm,
             words_for<Norm>({Norm::None, Norm::Backward, Norm::Ortho, Norm::Forward}),
             "Scales a transform as SciPy does");
  add_number<Size>(app, "--threads", "The most OpenMP threads that the code uses (1)",
                   [&](Size n) { options.threads = n; });
  add_timing_options(app, options, static_cast<int>(Options().budget_seconds));
  add_choice(app, "--search", options.search, words_for(all_strategies()),
             "model times nothing; the others compile and time candidates")
      ->group("Search");
  add_choice(app, "--objective", options.objective,
             words_for<Objective>({Objective::Time, Objective::Operations, Objective::Bytes}),
             "What search minimises")
      ->group("Search");
  add_number<Size>(app, "--evaluations", "The most ruletrees to try", [&](Size n) {
    options.most_evaluations = n;
  })->group("Search");
  const auto add_file = [&](const std::string& flag, std::optional<std::filesystem::path>& file,
                            const std::string& help) {
    const auto set = [&file, flag](const std::string& name) {
      if (name.empty())
        throw BadInput(flag + " needs the name of a file", "give one, or leave the option out");
      file = name;
    };
    app.add_option_function<std::string>(flag, set, help)->type_name("FILE")->group("Search");
  };
  add_file("--wisdom", options.wisdom,
           "Records the result of a search; without one, uses what is recorded");
  add_file("--profile", options.profile, "The cost model's weights, from 'volute calibrate'");
  add_file("--rules", options.rules, "Adds identities of your own, such as DFT(6) = ...");
  add_layout_options(app, options);
}

void add_generator_options(CLI::App& app, Options& options) {
  add_search_options(app, options);
  app.add_flag("--many", options.many,
               "Adds NAME_many, with count, strides and distances as arguments")
      ->group("Layout");
  app.add_flag("--device-function", options.device_function,
               "For CUDA: adds NAME_block, which your own kernel calls on shared memory");
  app.add_option_function<std::string>(
         "--ruletree",
         [&options](const std::string& text) { options.ruletree = text_of_argument(text); },
         "Replays one implementation exactly; @FILE reads it from a file")
      ->excludes("--search", "--objective", "--wisdom");
  app.add_option_function<std::string>(
      "--name", [&options](const std::string& name) { options.name = name; },
      "Of the function and its files (like dft_1024_f64)");
}

}  // namespace volute::cli
