// bench/cuda and the suite that it writes, with the shim in the place of the CUDA Toolkit.

#include <cmath>
#include <sstream>

#include <nlohmann/json.hpp>

#include "formula/text/parse.hpp"
#include "search/cost/gpu/fit.hpp"
#include "search/cost/gpu/model.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/cuda.hpp"

namespace volute::test {
namespace {

const std::string suite_script = "VOLUTE=volute " VOLUTE_CHECKOUT "/bench/cuda ",
                  with_mock_toolkit = "export PATH=$PWD:$PATH CUDACXX='sh nvcc'; ";

/// As ptxas words it.
constexpr std::string_view mock_ptxas = R"(cat <<END
ptxas info    : Compiling entry function '_Z16subject0_launch0ILb0EEvPKfPfm' for 'sm_90'
ptxas info    : Function properties for _Z16subject0_launch0ILb0EEvPKfPfm
    8 bytes stack frame, 12 bytes spill stores, 16 bytes spill loads
ptxas info    : Used 40 registers, used 1 barriers
END
)";

/// It only writes down its calls, but finds a fault with the tool FAULT.
constexpr std::string_view mock_sanitizer = R"(#!/bin/sh
echo "$@" >>sanitized
[ "$2" != "$FAULT" ]
)";

void write_suite(const CProject& folder, const std::string& list) {
  folder.write("nvcc", std::string(mock_ptxas) + mock_nvcc());
  folder.write("compute-sanitizer", std::string(mock_sanitizer));
  folder.write("list", list);
  CHECK(folder
            .output_of("chmod +x compute-sanitizer && " + suite_script +
                       "generate made list && mv made suite")
            .empty());
}

TEST_CASE("a suite verifies, times and sanitises several schedules of each case") {
  const CProject folder({});
  write_suite(
      folder,
      "DFT(32) --batch 3\n# With scratch.\nDiag(DCT2(4) * real b[4]) --batch 2 --search model\n");
  const std::string output = folder.output_of(with_mock_toolkit + "suite/run");
  CHECK(contains(output, "\n| `DFT(32) --batch 3`, f64 | 0."));
  CHECK(contains(output, "\npool: 2 passed, 0 failed, 0 skipped, 0 not run\n"));
  CHECK(folder.output_of("sort -u sanitized | wc -l") == "16\n");

  const auto results = nlohmann::json::parse(folder.read("suite/results.json"));
  CHECK(results["version"] == 1);
  CHECK(results["gpu"] == "the CPU shim");
  REQUIRE(results["cases"].size() == 4);
  const nlohmann::json &first = results["cases"][0], &schedules = first["schedules"];
  CHECK(first["formula"] == "DFT(32)");
  CHECK(first["options"] == "--batch 3");
  CHECK(first["steps"]["initcheck"] == "passed");
  CHECK(schedules.size() >= 3);
  for (const nlohmann::json& each : schedules) {
    CHECK(each.at("error") > 0);
    CHECK(each.at("error") <= each.at("bound"));
    for (const char* key : {"seconds", "pooled_seconds", "synchronised_seconds", "copy_seconds"})
      CHECK(each.at(key) > 0);
    if (each["schedule"] != "default") CHECK(each["ruletree"] != schedules[0]["ruletree"]);
  }
  CHECK(schedules[0]["kernels"] ==
        nlohmann::json::parse(R"([{"name": "subject0_launch0", "aligned": false,
      "registers": 40, "stack_bytes": 8, "spill_store_bytes": 12, "spill_load_bytes": 16}])"));
  CHECK(schedules[1]["kernels"].empty());
  CHECK(contains(folder.output_of(suite_script + "fit suite/results.json"),
                 "of 4 cases on the CPU shim"));

  const ProcessResult fault =
      folder.shell(with_mock_toolkit + "FAULT=racecheck " + suite_script + "sanitize suite");
  CHECK(fault.status == 1);
  CHECK(contains(fault.output, "`DFT(32) --batch 3`, f32 fails racecheck"));

  // The earlier results do not stand in for what a run does not reach.
  folder.write("nvcc", "sleep 60");
  const ProcessResult late = folder.shell(with_mock_toolkit + "timeout 30 suite/run 4");
  CHECK(late.status == 3);
  CHECK(contains(late.output, "f32 | not run |"));
  CHECK(contains(late.output, "`DFT(32) --batch 3`, f32 was stopped in build"));
  CHECK(!contains(folder.read("suite/results.json"), "passed"));
  CHECK(folder.shell(suite_script + "fit suite/results.json").status == 2);
}

TEST_CASE("a suite fails if any schedule is wrong, and skips what the GPU is too small for") {
  const CProject folder({});
  write_suite(folder, "DFT(32) --batch 3\nDFT(8192) --gpu sm_90\n");
  const ProcessResult result =
      folder.shell(with_mock_toolkit +
                   "printf '001-f32\\n002-f64\\n' >suite/cases && "
                   "sed -i 's/ - t/ + t/' $(ls suite/001-f32/subject?.cu | tail -1) && " +
                   suite_script + "run suite");
  INFO(result.output);
  CHECK(result.status == 1);
  CHECK(contains(result.output, "| `DFT(32) --batch 3`, f32 | FAILED |"));
  CHECK(contains(result.output, "| `DFT(8192) --gpu sm_90`, f64 | skipped |"));
  CHECK(contains(result.output, "time: 0 passed, 0 failed, 1 skipped, 1 not run"));
}

TEST_CASE("bench/cuda refuses an empty list, and results that are no file") {
  const CProject folder({});
  folder.write("list", "# Nothing.\n");
  const ProcessResult empty = folder.shell(suite_script + "generate suite list");
  CHECK(empty.status == 2);
  CHECK(contains(empty.output, "list lists no formulas"));
  CHECK(folder.shell(suite_script + "fit .").status == 2);
}

TEST_CASE("the cycles that are fitted leave out the price of a second launch") {
  const GpuForecast two = forecast_on_gpu(for_gpu("DFT(2^16)", Precision::F32).function().code());
  CHECK(two.surcharge > 1);
  // Two passes each read and write 2^19 bytes, which takes most of the time.
  const double passes = two.cycles * Gpu().bytes_per_cycle / (1 << 20);
  CHECK(passes > 2);
  CHECK(passes < 4);
}

TEST_CASE("the fit recovers the rates by which timings were made up") {
  Gpu truth;
  truth.bytes_per_cycle *= 1.6;
  truth.warps_per_cycle *= 0.5;
  truth.instruction_latency *= 3;
  nlohmann::json cases;
  for (const char* formula : {"DFT(16)", "DFT(97)", "DFT(360)", "DFT(1024)", "DFT(4096)",
                              "RDFT(400)", "DCT4(256)", "DFT(2^15)"}) {
    for (const Precision precision : {Precision::F32, Precision::F64}) {
      nlohmann::json runs;
      Options options{.precision = precision, .target = Backend::Cuda};
      for (const Schedule& schedule :
           {Schedule{}, Schedule{}.with(Parameter::ThreadsPerBlock, Amount::percent(400)),
            Schedule{}.with(Parameter::ValuesPerThread, Amount::percent(400))}) {
        options.schedule = schedule;
        const Implementation made = implement_function(parse_formula(formula), options);
        if (!options.ruletree) options.ruletree = made.ruletrees;
        runs.push_back({{"ruletree", made.ruletrees},
                        {"passed", true},
                        {"batch", 1000},
                        {"multiprocessors", 100},
                        {"kilohertz", 2e6},
                        {"seconds", forecast_with_rates(made.function.code(), truth).cycles * 1000 /
                                        100 / 2e9}});
      }
      cases.push_back({{"formula", formula},
                       {"options", ""},
                       {"precision", name_of(precision)},
                       {"schedules", runs}});
    }
  }
  const CProject folder({});
  folder.write("results.json",
               nlohmann::json{{"version", 1}, {"gpu", "none"}, {"cases", cases}}.dump());
  const std::string output = folder.output_of(suite_script + "fit results.json");
  INFO(output);
  const auto figures_after = [&](const std::string& label) {
    std::istringstream line(output.substr(output.find('\n' + label) + 1 + label.size()));
    std::string before, after;
    line >> before >> after;
    return std::pair(std::stod(before), std::stod(after));
  };
  CHECK(std::abs(figures_after("bytes_per_cycle").second / truth.bytes_per_cycle - 1) < 0.03);
  CHECK(std::abs(figures_after("warps_per_cycle").second / truth.warps_per_cycle - 1) < 0.1);
  CHECK(std::abs(figures_after("instruction_latency").second / truth.instruction_latency - 1) <
        0.1);
  CHECK(figures_after("median error").first > 5);
  CHECK(figures_after("median error").second < 1);
  CHECK(figures_after("regret of the first choice").second < 1);
}

}  // namespace
}  // namespace volute::test
