#include "libgen/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <regex>

#include "driver/generate.hpp"
#include "driver/names.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/read_file.hpp"
#include "formula/text/syntax.hpp"
#include "formula/text/vocabulary.hpp"
#include "libgen/manifest_section.hpp"
#include "runtime/files.hpp"

namespace volute {
namespace {

/// A manifest without a version has the first.
constexpr Size manifest_version = 1;

toml::table parse_manifest(const std::filesystem::path& file) try {
  const std::string text = read_file(file, syntax::max_text_bytes);
  if (text.size() > syntax::max_text_bytes)
    throw BadInput(file.string() + " is past the limit", "a manifest may have at most 16 MiB");
  return toml::parse(text);
} catch (const toml::parse_error& fault) {
  throw BadInput(
      fmt::format("{}: line {}: {}", file.string(), fault.source().begin.line, fault.description()),
      "a manifest is TOML in UTF-8: key = value, with texts in quotes, and [[transform]] before "
      "each transform");
}

std::string with_size(const std::string& formula, Size n) {
  return std::regex_replace(formula, std::regex(R"(\bn\b)"), std::to_string(n));
}

bool has_n(const std::string& formula) {
  const std::string code = std::regex_replace(formula, std::regex("#.{0,1000}"), "");
  return with_size(code, 0) != code;
}

/// Whether one pointer type and one description serve both.
bool called_alike(const ManifestEntry& a, const ManifestEntry& b) {
  const auto traits = [](const ManifestEntry& entry) {
    const Options& options = entry.options;
    const Shape& shape = entry.formula.shape();
    return std::tuple(options.target, options.norm, options.layout.split, options.layout.in_place,
                      options.layout.batch, options.layout.in.stride, options.layout.out.stride,
                      options.layout.in_type, options.layout.out_type, options.layout.inputs.size(),
                      shape.input, shape.output);
  };
  return traits(a) == traits(b);
}

class ManifestReader {
 public:
  ManifestReader(const Section& top, const std::vector<Setting>& overrides,
                 const std::filesystem::path& folder)
      : files_{folder}, precisions_(top.precisions()) {
    check_version(top);
    const Options defaults = with_settings(with_settings({.isa = ""}, top.settings()), overrides);
    const std::optional<std::string> name = top.text("name");
    if (!name)
      throw top.error("", "the library has no name",
                      "start the manifest with a line such as: name = \"myfft\"");
    at_place(top.place("name"), [&] { check_library_name(*name); });
    manifest_ = {*name, top.flag("fftw_api"), defaults};
    const auto is_precision = [](const Setting& setting) {
      return setting.option->name == "precision";
    };
    if (precisions_.empty() || std::ranges::any_of(overrides, is_precision))
      precisions_ = {manifest_.defaults.precision};
  }

  void add(const Section& transform) {
    if (transform.has("fftw_api"))
      throw transform.error("fftw_api", "'fftw_api' is for the whole library",
                            "put it above the first [[transform]]");
    Options options = with_settings(manifest_.defaults, transform.settings());
    const std::optional<std::string> text = transform.text("formula"),
                                     name = transform.text("name");
    if (!text)
      throw transform.error("", "this transform has no formula",
                            "add a line such as: formula = \"DFT(1024)\"");
    if (name)
      at_place(transform.place("name"), [&] { check_identifier(manifest_.name + '_' + *name); });
    // The instruction set, the GPU and the decomposition at the top are for those transforms that
    // have one.
    const bool leaves_cpu = options.target != manifest_.defaults.target &&
                            options.target == Backend::Cuda && !transform.has("isa");
    if (options.isa.empty() || leaves_cpu)
      options.isa = options.target == Backend::Cuda ? "native" : "portable";
    if (options.target != Backend::Cuda && !transform.has("gpu")) options.gpu = Options().gpu;
    if (options.target != Backend::Mpi)
      options.spreading = with_settings({}, transform.settings()).spreading;
    if (options.ruletree && options.search && transform.has("search"))
      throw transform.error("search", "a ruletree leaves nothing to search for",
                            "give one of the two");
    const std::vector<Precision> own = transform.precisions();
    const std::vector<Size> sizes = transform.integers("n");
    if (sizes.empty() == has_n(*text)) {
      throw sizes.empty()
          ? transform.error("formula", "the formula has an n, and the transform gives none",
                            "add a line such as: n = [256, 1024]")
          : transform.error("n", "the formula has no n", "write the size as n, as in DFT(n)");
    }
    for (const Size n : sizes.empty() ? std::vector<Size>{0} : sizes) {
      const Formula formula = at_place(transform.place("formula"), [&] {
        return parse_formula(with_size(*text, n), files_, options.most_values());
      });
      for (const Precision precision : own.empty() ? precisions_ : own) {
        options.precision = precision;
        ManifestEntry entry{formula, options, "", n, transform.place()};
        // The shift at the top is for the precisions that have one.
        if (!is_fixed_point(precision) && !transform.has("shift")) entry.options.shift.reset();
        give_names(entry, name, !sizes.empty());
        at_place(entry.place, [&] { check(entry); });
        manifest_.entries.push_back(std::move(entry));
      }
    }
    for (const auto& file : {options.wisdom, options.rules, options.profile}) {
      if (file && std::ranges::count(manifest_.inputs, *file) == 0)
        manifest_.inputs.push_back(*file);
    }
  }

  Manifest finish(const std::filesystem::path& file) {
    const auto has_target = [&](Backend target) {
      return std::ranges::any_of(manifest_.entries, [&](const ManifestEntry& entry) {
        return entry.options.target == target;
      });
    };
    if (manifest_.defaults.spreading != Spreading() && !has_target(Backend::Mpi))
      throw BadInput(fmt::format("{}: a decomposition or a transposed side is asked for, and no "
                                 "transform is for MPI",
                                 file.string()),
                     "leave that out, or add: target = \"mpi\"");
    if (manifest_.defaults.gpu != Options().gpu && !has_target(Backend::Cuda))
      throw BadInput(fmt::format("{}: a GPU is named, and no transform is for CUDA", file.string()),
                     "leave out the GPU, or add: target = \"cuda\"");
    const auto fixed_point = std::ranges::count_if(
        manifest_.entries,
        [](const ManifestEntry& entry) { return is_fixed_point(entry.options.precision); });
    if (manifest_.defaults.shift && fixed_point == 0)
      throw BadInput(
          fmt::format("{}: a shift is given, and no transform is in fixed point", file.string()),
          "leave out the shift, or add: precision = \"q15\"");
    if (manifest_.fftw_api && fixed_point > 0 && fixed_point == count_of(manifest_.entries))
      throw BadInput(fmt::format("{}: FFTW's interface has no fixed point", file.string()),
                     "leave out fftw_api, or add transforms in f32 or f64");
    manifest_.inputs.insert(manifest_.inputs.end(), files_.read.begin(), files_.read.end());
    manifest_.inputs.push_back(file);
    return std::move(manifest_);
  }

 private:
  static void check_version(const Section& top) {
    if (!top.has("version") || top.holds("version", manifest_version)) return;
    throw top.error(
        "version", fmt::format("this Volute reads manifests of version {}", manifest_version),
        "use a newer Volute; the key is the version of the format, and not of your library");
  }

  void give_names(ManifestEntry& entry, const std::optional<std::string>& given, bool by_n) const {
    const std::string_view precision = name_of(entry.options.precision);
    const std::optional<spl::Transform> named = as_transform(entry.formula);
    std::string stem = given.value_or("formula");
    if (named && !given) {
      stem = lower_case(name_of(named->family));
      entry.options.name =
          manifest_.name + '_' + default_name(entry.formula, entry.options.precision);
      if (named->extents.size() == 1) entry.size = named->extents.front();
      if (named->extents.size() > 1) stem += fmt::format("_{}d", named->extents.size());
    } else {
      const std::string size = by_n    ? fmt::format("_{}", entry.size)
                               : given ? ""
                                       : fmt::format("_{}", entry.formula.cols());
      entry.options.name = fmt::format("{}_{}{}_{}", manifest_.name, stem, size, precision);
    }
    // Each function for MPI has a type of plan of its own.
    if (by_n && entry.options.target != Backend::Mpi)
      entry.lookup = fmt::format("{}_{}_{}", manifest_.name, stem, precision);
  }

  void check(const ManifestEntry& entry) {
    check_request(entry.formula, entry.options);
    if (manifest_.fftw_api && entry.options.target == Backend::Cuda)
      throw BadInput("FFTW's interface has no meaning on a GPU",
                     "leave out fftw_api, or put the CUDA transforms into a library of their own");
    if (manifest_.fftw_api && entry.options.target == Backend::Mpi)
      throw BadInput("fftw_api has FFTW's interface for one process, and not that of FFTW-MPI",
                     "leave it out, or put the MPI transforms into a library of their own");
    claim(entry.options.name.value(), entry);
    if (entry.lookup.empty()) return;
    const auto [first, is_new] = lookups_.try_emplace(entry.lookup, entry);
    if (is_new) claim(entry.lookup, entry);
    if (!called_alike(first->second, entry) || !sizes_.emplace(entry.lookup, entry.size).second) {
      throw BadInput(
          fmt::format("the look-up {} is that of {} too, which has other options or the same size",
                      entry.lookup, first->second.place),
          "give one of the two transforms a name of its own");
    }
  }

  /// Names that differ in letter case alone would share their macros.
  void claim(const std::string& name, const ManifestEntry& entry) {
    const auto [owner, is_new] = places_.try_emplace(lower_case(name), entry.place);
    if (is_new) return;
    throw BadInput(
        fmt::format("two functions have the name {}; the other is from {}", name, owner->second),
        "remove one, or give it another with: name = \"...\"");
  }

  Manifest manifest_;
  FormulaFiles files_;
  std::vector<Precision> precisions_;
  /// Where each name comes from, the first entry of each look-up, and the sizes that each has.
  std::map<std::string, std::string> places_;
  std::map<std::string, ManifestEntry> lookups_;
  std::set<std::pair<std::string, Size>> sizes_;
};

}  // namespace

Manifest read_manifest(const std::filesystem::path& file, const std::vector<Setting>& settings) {
  const toml::table table = parse_manifest(file);
  const Section top(table, file, {"fftw_api", "name", "transform", "version"});
  ManifestReader reader(top, settings, file.parent_path());
  const toml::array* transforms = table["transform"].as_array();
  if (transforms == nullptr || !transforms->is_array_of_tables())
    throw top.error("transform", "the manifest lists no transforms",
                    "start each with the line [[transform]], in double brackets");
  for (const toml::node& transform : *transforms)
    reader.add({*transform.as_table(), file, {"formula", "n", "name"}});
  return reader.finish(file);
}

}  // namespace volute
