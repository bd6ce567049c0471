#include "driver/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "formula/error.hpp"
#include "formula/text/edit_distance.hpp"
#include "formula/text/vocabulary.hpp"
#include "machine/gpus.hpp"

namespace volute {
namespace {

using Type = NamedOption::Type;
using Topic = NamedOption::Topic;

/// One of a few words, in any letter case. The first is the default.
template <class Field, class Value>
NamedOption word_option(const std::string& name, Topic topic, Field field,
                        const std::vector<Value>& values, const std::string& help) {
  std::string list;
  for (const Value value : values)
    list += fmt::format("{}{}", list.empty() ? "" : "|", name_of(value));
  const auto set = [=](Options& options, const std::string& text) {
    const auto found = std::ranges::find_if(
        values, [&](Value value) { return name_of(value) == lower_case(text); });
    if (found == values.end())
      throw BadInput(fmt::format("--{} cannot be '{:.60}'", name, text), "choose one of " + list);
    std::invoke(field, options) = *found;
  };
  return {name, Type::Text, topic, list, help, set};
}

template <class Number>
Number number_for(const std::string& name, const std::string& text) {
  Number value{};
  if constexpr (std::is_integral_v<Number>) {
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (status == std::errc() && end == text.data() + text.size()) return value;
  } else {
    // Apple's from_chars takes only integers.
    std::istringstream stream(text);
    stream.imbue(std::locale::classic());
    if (stream >> std::noskipws >> value && stream.eof()) return value;
  }
  throw BadInput(fmt::format("--{} cannot be '{:.60}'", name, text),
                 !std::is_integral_v<Number> ? "give a plain number"
                 : std::is_signed_v<Number>  ? "give a whole number"
                                             : "give a whole number from 0");
}

template <class Number>
NamedOption number_option(const std::string& name, Topic topic, const std::string& help,
                          void (*take)(Options&, Number)) {
  constexpr bool whole = std::is_integral_v<Number>;
  const auto set = [=](Options& options, const std::string& text) {
    take(options, number_for<Number>(name, text));
  };
  return {name, whole ? Type::Integer : Type::Number, topic, whole ? "N" : "SECONDS", help, set};
}

NamedOption flag_option(const std::string& name, Topic topic, const std::string& help,
                        void (*take)(Options&, bool)) {
  const auto set = [=](Options& options, const std::string& text) {
    if (text != "true" && text != "false")
      throw BadInput(fmt::format("--{} cannot be '{:.60}'", name, text), "give true or false");
    take(options, text == "true");
  };
  return {name, Type::Flag, topic, "", help, set};
}

NamedOption file_option(const std::string& name,
                        std::optional<std::filesystem::path> Options::*field,
                        const std::string& help) {
  const auto set = [=](Options& options, const std::string& file) {
    if (file.empty())
      throw BadInput(fmt::format("--{} needs the name of a file", name),
                     "give one, or leave the option out");
    options.*field = file;
  };
  return {name, Type::File, Topic::Search, "FILE", help, set};
}

NamedOption isa_option() {
  std::string isas = "native";
  for (const Isa& isa : all_isas()) isas += fmt::format("|{}", isa.name);
  const auto set = [](Options& options, const std::string& text) {
    options.isa = lower_case(text);
    std::erase(options.isa, ' ');
    find_isas(options.isa);
  };
  return {"isa",
          Type::Text,
          Topic::Code,
          isas,
          "The instruction set; portable, or several between commas, picks one when the code runs",
          set};
}

NamedOption gpu_option() {
  std::string names;
  for (const Machine& machine : machines_with_gpus())
    names += fmt::format("{}{}", names.empty() ? "" : "|", machine.gpu.name);
  const auto set = [](Options& options, const std::string& text) {
    options.gpu = machine_with_gpu(lower_case(text)).gpu.name;
  };
  return {"gpu",
          Type::Text,
          Topic::Code,
          names,
          "For CUDA: uses all the shared memory of this kind of GPU, and may not run on others",
          set};
}

NamedOption type_option(const std::string& name, std::optional<ScalarType> DataLayout::*field,
                        const std::string& help) {
  std::string list;
  for (const ScalarType type : stored_types)
    list += fmt::format("{}{}", list.empty() ? "" : "|", name_of(type));
  const auto set = [=](Options& options, const std::string& text) {
    const auto* found = std::ranges::find_if(
        stored_types, [&](ScalarType type) { return name_of(type) == lower_case(text); });
    if (found == stored_types.end())
      throw BadInput(fmt::format("--{} cannot be '{:.60}'", name, text), "choose one of " + list);
    options.layout.*field = *found;
  };
  return {name, Type::Text, Topic::Layout, list, help, set};
}

/// A whole number, or several between commas.
NamedOption spacing_option(const std::string& name, const std::string& help,
                           void (*take)(Options&, const PerDimension&)) {
  const auto set = [=](Options& options, const std::string& text) {
    PerDimension numbers;
    std::istringstream list(text + ',');
    for (std::string each; std::getline(list >> std::ws, each, ',');)
      numbers.push_back(number_for<Size>(name, each));
    take(options, numbers);
  };
  return {name, Type::Integer, Topic::Layout, "N", help, set};
}

}  // namespace

const std::vector<NamedOption>& named_options() {
  static const std::vector<NamedOption> all{
      word_option("target", Topic::Code, &Options::target,
                  std::vector{Backend::Cpu, Backend::Cuda, Backend::Mpi},
                  "C for a processor, CUDA for a GPU, or C for the ranks of an MPI program"),
      word_option("precision", Topic::Code, &Options::precision,
                  std::vector(all_precisions.begin(), all_precisions.end()),
                  "double, float, or fixed point in int16_t or int32_t"),
      number_option<int>("shift", Topic::Code,
                         "In fixed point: the output is the result times 2^-N (the least N at "
                         "which no input can overflow)",
                         [](Options& o, int n) { o.shift = n; }),
      word_option("norm", Topic::Code, &Options::norm,
                  std::vector{Norm::None, Norm::Backward, Norm::Ortho, Norm::Forward},
                  "Scales a transform as SciPy does"),
      number_option<Size>("threads", Topic::Code, "The most OpenMP threads that the code uses (1)",
                          [](Options& o, Size n) { o.threads = n; }),
      isa_option(),
      gpu_option(),
      flag_option("inline", Topic::Code,
                  "One header with a static inline function, and no source file",
                  [](Options& o, bool on) { o.is_inline = on; }),
      flag_option("device-function", Topic::Code,
                  "For CUDA: adds NAME_block, which your own kernel calls on shared memory",
                  [](Options& o, bool on) { o.device_function = on; }),
      {"name", Type::Text, Topic::Code, "NAME", "Of the function and its files (like dft_1024_f64)",
       [](Options& o, const std::string& text) { o.name = text; }},

      spacing_option("batch",
                     "How many transforms one call does (1), or as in 3,4 along each dimension "
                     "of a batch; for CUDA, one check or timing",
                     [](Options& o, const PerDimension& n) { o.layout.batch = n; }),
      spacing_option(
          "stride",
          "From one value to the next, a complex value counting once (1); or as in "
          "100,1 for each dimension",
          [](Options& o, const PerDimension& n) { o.layout.in.stride = o.layout.out.stride = n; }),
      spacing_option("dist", "From one transform to the next (length times stride)",
                     [](Options& o, const PerDimension& n) {
                       o.layout.in.distance = o.layout.out.distance = n;
                     }),
      spacing_option("in-stride", "The stride of the input alone",
                     [](Options& o, const PerDimension& n) { o.layout.in.stride = n; }),
      spacing_option("out-stride", "The stride of the output alone",
                     [](Options& o, const PerDimension& n) { o.layout.out.stride = n; }),
      spacing_option("in-dist", "The distance of the input alone",
                     [](Options& o, const PerDimension& n) { o.layout.in.distance = n; }),
      spacing_option("out-dist", "The distance of the output alone",
                     [](Options& o, const PerDimension& n) { o.layout.out.distance = n; }),
      spacing_option("inputs",
                     "The input is several arrays, of so many values each, as in 1024,1024",
                     [](Options& o, const PerDimension& n) { o.layout.inputs = n; }),
      type_option("in-type", &DataLayout::in_type,
                  "How the input stores each real (the precision)"),
      type_option("out-type", &DataLayout::out_type,
                  "How the output does; integers are rounded and saturated"),
      flag_option("split", Topic::Layout, "Separate arrays for real and imaginary parts",
                  [](Options& o, bool on) { o.layout.split = on; }),
      flag_option("in-place", Topic::Layout,
                  "One array as input and output; real DFTs have padded rows",
                  [](Options& o, bool on) { o.layout.in_place = on; }),
      flag_option("many", Topic::Layout,
                  "Adds NAME_many, with count, strides and distances as arguments",
                  [](Options& o, bool on) { o.many = on; }),
      word_option(
          "decomposition", Topic::Layout,
          [](Options & o) -> auto& { return o.spreading.decomposition; },
          std::vector{Decomposition::Slab, Decomposition::Pencil},
          "For MPI: the ranks divide one dimension, or two of three"),
      flag_option(
          "transposed", Topic::Layout,
          "For MPI: the spectrum is divided along the second dimension, which saves an exchange",
          [](Options& o, bool on) { o.spreading.transposed = on; }),
      flag_option("in-transposed", Topic::Layout, "For MPI: the input is transposed",
                  [](Options& o, bool on) { o.spreading.in_transposed = on; }),
      flag_option("out-transposed", Topic::Layout, "For MPI: the output is transposed",
                  [](Options& o, bool on) { o.spreading.out_transposed = on; }),

      word_option("search", Topic::Search, &Options::search, all_strategies(),
                  "model and quick time nothing; the others run and time candidates"),
      word_option(
          "objective", Topic::Search, &Options::objective,
          std::vector{Objective::Time, Objective::Operations, Objective::Bytes, Objective::Ram},
          "What search minimises"),
      number_option<double>("budget", Topic::Search, "The most time to take (60)",
                            [](Options& o, double seconds) { o.budget_seconds = seconds; }),
      number_option<Size>("evaluations", Topic::Search, "The most ruletrees to try",
                          [](Options& o, Size n) { o.most_evaluations = n; }),
      number_option<std::uint64_t>("seed", Topic::Search,
                                   "Fixes the random choices and the random input (0)",
                                   [](Options& o, std::uint64_t n) { o.seed = n; }),
      file_option("wisdom", &Options::wisdom,
                  "Records the result of a search; without one, uses what is recorded"),
      file_option("profile", &Options::profile,
                  "The cost model's weights, from 'volute calibrate'"),
      file_option("rules", &Options::rules, "Adds identities of your own, such as DFT(6) = ..."),
      {"ruletree", Type::Text, Topic::Search, "TEXT",
       "Replays one implementation exactly; @FILE reads it from a file",
       [](Options& o, const std::string& text) { o.ruletree = text; }},
      {"schedule", Type::Text, Topic::Search, "SETTINGS",
       "Changes the schedule at the ruletree's root, as in pairs=off,tiled=262144",
       [](Options& o, const std::string& text) {
         std::istringstream settings(text);
         for (std::string each; std::getline(settings, each, ',');)
           o.schedule = o.schedule | parse_setting(each);
       }},
  };
  return all;
}

const NamedOption& find_option(std::string_view name) {
  std::string key(name.substr(0, 60));
  std::ranges::replace(key, '_', '-');
  std::vector<std::string> names;
  for (const NamedOption& option : named_options()) {
    if (option.name == key) return option;
    names.push_back(option.name);
  }
  throw BadInput(fmt::format("unknown option '{:.60}'", name),
                 did_you_mean(key, names, "'volute gen --help' lists the options"));
}

Options with_settings(Options options, std::vector<Setting> settings) {
  std::ranges::stable_sort(settings,
                           [](const Setting& a, const Setting& b) { return a.option < b.option; });
  for (const auto& [option, value] : settings) option->set(options, value);
  return options;
}

}  // namespace volute
