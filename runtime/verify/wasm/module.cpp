#include "runtime/verify/wasm/module.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <variant>

#include "formula/error.hpp"
#include "formula/text/read_file.hpp"
#include "runtime/toolchain/build.hpp"
#include "runtime/verify/host_array.hpp"

namespace volute {
namespace {

constexpr std::string_view wasm_heap =
#include "wasm_heap.inc"
    ;
constexpr std::string_view wasm_host =
#include "wasm_host.inc"
    ;

// {0} is the function's number, {1} its name, {2} its pointers, {3} their count, and {4} its file's
// ending.
constexpr std::string_view wasm_entries = R"(#include "{1}.{4}"
__attribute__((export_name("plain{0}"))) int volute_plain{0}(void **volute_p, int volute_times) {{
  int volute_status = 0;
  while (volute_times-- > 0) volute_status |= {1}({2});
  return volute_status;
}}
__attribute__((export_name("work{0}"))) int volute_work{0}(void **volute_p, int volute_times) {{
  if ({1}_init() != 0) return 1;
  while (volute_times-- > 0) {1}_work({2}, volute_p[{3}]);
  return 0;
}}
)";

struct BuildFailure {
  std::string reason;
};

/// The module's bytes. The stack comes first in its memory, so that an overflow traps.
std::variant<std::string, BuildFailure> build_wasm(const Command& compiler,
                                                   const std::vector<File>& files,
                                                   bool vectorises) {
  const TemporaryFolder folder;
  const std::filesystem::path product = folder.path() / "functions.wasm";
  std::vector<std::string> flags{"--target=wasm32",  "-O2",       "-mbulk-memory",
                                 "-ffreestanding",   "-nostdlib", "-Wl,--no-entry",
                                 "-Wl,--stack-first"};
  if (vectorises) flags.emplace_back("-msimd128");
  if (const auto failure = compile_in(folder.path(), compiler, flags, files, product))
    return BuildFailure{*failure};
  return read_file(product);
}

/// The arrays behind the pointers of a call. In place, two pointers have one.
struct DistinctArrays {
  DistinctArrays(const std::vector<void*>& pointers, const std::vector<Size>& bytes) {
    for (std::size_t i = 0; i < pointers.size(); ++i) {
      const auto known =
          std::ranges::find(arrays, pointers[i], [](auto each) { return each.data(); });
      of_parameters.push_back(known - arrays.begin());
      if (known == arrays.end()) arrays.emplace_back(static_cast<char*>(pointers[i]), bytes[i]);
    }
  }

  std::vector<std::span<char>> arrays;
  std::vector<Size> of_parameters;
};

struct WasmEntrant {
  const std::string& binary;
  std::string entry;
};

/// What host.js gives, or its output if it fails. The arrays get their new contents.
std::variant<nlohmann::json, ProcessResult> run_host(const Command& engine,
                                                     const std::vector<WasmEntrant>& entrants,
                                                     const DistinctArrays& data, Size work_bytes,
                                                     const RaceLength& length) {
  const TemporaryFolder folder;
  nlohmann::json job{{"parameters", data.of_parameters},     {"workBytes", work_bytes},
                     {"rounds", length.least_rounds},        {"seconds", length.seconds},
                     {"roundSeconds", length.round_seconds}, {"arrays", nlohmann::json::array()}};
  std::vector<File> files{{"arrays", ""}, {"host.cjs", std::string(wasm_host)}};
  for (const std::span<char> array : data.arrays) {
    files.front().text.append(array.data(), array.size());
    job["arrays"].push_back(
        {{"bytes", array.size()},
         {"pastLine", reinterpret_cast<std::uintptr_t>(array.data()) % Caches::line_bytes}});
  }
  for (const auto& [binary, entry] : entrants) {
    files.push_back({fmt::format("{}.wasm", files.size()), binary});
    job["entrants"].push_back({{"module", files.back().name}, {"entry", entry}});
  }
  files.push_back({"job.json", job.dump()});
  write_files(folder.path(), files);

  Command line = engine;
  line.push_back((folder.path() / "host.cjs").string());
  const ProcessResult result =
      run_process(line).value_or(ProcessResult{-1, fmt::format("cannot run '{}'", engine.front())});
  if (result.status != 0 || !std::filesystem::exists(folder.path() / "result.json")) return result;
  const std::string contents = read_file(folder.path() / "arrays");
  const char* next = contents.data();
  for (const std::span<char> array : data.arrays)
    std::memcpy(array.data(), std::exchange(next, next + array.size()), array.size());
  return nlohmann::json::parse(read_file(folder.path() / "result.json"));
}

void throw_if_out_of_memory(const ProcessResult& failure) {
  if (failure.output.find("RangeError: out of memory") == std::string::npos) return;
  throw Unavailable("the arrays and the scratch do not fit into the memory of WebAssembly",
                    "use a smaller size; it has at most 4 GiB");
}

}  // namespace

WasmTools WasmTools::find() {
  WasmTools tools{commands_in("WASM_CC", {"clang"}).front(), commands_in("NODE", {"node"}).front()};
  const std::string source = std::string(wasm_heap) + R"(#include <wasm_simd128.h>
__attribute__((export_name("probe"))) int probe(void **p, int times) {
  return wasm_i32x4_bitmask(wasm_v128_load(p)) & (times - 1);
})";
  const auto probe = build_wasm(tools.compiler, {{"probe.c", source}}, true);
  if (const auto* failure = std::get_if<BuildFailure>(&probe))
    throw Unavailable("found no Clang that builds WebAssembly: " + failure->reason,
                      "install one (on Debian or Ubuntu: apt install clang lld), or name it in "
                      "WASM_CC; 'volute gen' works without it");
  const auto outcome =
      run_host(tools.engine, {{std::get<std::string>(probe), "probe"}}, {{}, {}}, 16, {0, 0});
  if (const auto* failure = std::get_if<ProcessResult>(&outcome))
    throw Unavailable(
        fmt::format("found no Node that runs WebAssembly with SIMD: {:.500}", failure->output),
        "install version 18 or later (on Debian or Ubuntu: apt install nodejs), or name it in "
        "NODE; 'volute gen' works without it");
  return tools;
}

WasmModule::WasmModule(WasmTools tools, std::span<const Function> functions, bool vectorises)
    : tools_(std::move(tools)) {
  std::vector<File> files{{"all-functions.c", "#define VOLUTE_INLINE\n"}};
  std::string entries;
  for (const Function& function : functions) {
    const Sources sources = emit_c(function);
    add_files(sources, files);
    const Needs& needs = needs_.emplace_back(Needs{
        bytes_of_parameters(function.specification.arrays(), function.code().target.precision),
        function.work_bytes()});
    std::vector<std::string> pointers(needs.parameter_bytes.size());
    for (std::size_t i = 0; i < pointers.size(); ++i) pointers[i] = fmt::format("volute_p[{}]", i);
    entries +=
        fmt::format(wasm_entries, needs_.size() - 1, function.name, fmt::join(pointers, ", "),
                    pointers.size(), sources.source.empty() ? 'h' : 'c');
  }
  files.front().text += entries += wasm_heap;
  auto built = build_wasm(tools_.compiler, files, vectorises);
  if (const auto* failure = std::get_if<BuildFailure>(&built))
    throw std::logic_error("generated code does not compile: " + failure->reason);
  binary_ = std::move(std::get<std::string>(built));
}

int WasmModule::call(std::size_t function, const std::vector<void*>& pointers) const {
  const auto outcome = run_host(tools_.engine, {{binary_, fmt::format("plain{}", function)}},
                                {pointers, needs_.at(function).parameter_bytes}, 0, {0, 0});
  if (const auto* status = std::get_if<nlohmann::json>(&outcome)) return status->get<int>();
  throw_if_out_of_memory(std::get<ProcessResult>(outcome));
  return -1;
}

std::vector<double> WasmModule::race(const std::vector<Entry>& entries,
                                     const std::vector<void*>& pointers, const RaceLength& length) {
  std::vector<WasmEntrant> entrants;
  Size work_bytes = 0;
  for (const auto& [module, takes_scratch] : entries) {
    entrants.push_back({module->binary_, takes_scratch ? "work0" : "plain0"});
    work_bytes = std::max(work_bytes, module->needs_.front().work_bytes);
  }
  const WasmModule& first = *entries.front().module;
  const auto outcome =
      run_host(first.tools_.engine, entrants, {pointers, first.needs_.front().parameter_bytes},
               work_bytes, length);
  if (const auto* failure = std::get_if<ProcessResult>(&outcome)) {
    throw_if_out_of_memory(*failure);
    throw std::logic_error(fmt::format("Node failed: {:.2000}", failure->output));
  }
  return std::get<nlohmann::json>(outcome).get<std::vector<double>>();
}

}  // namespace volute
