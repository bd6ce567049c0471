#include "runtime/verify/mpi/programs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "formula/error.hpp"
#include "formula/spl/transforms.hpp"
#include "runtime/peers/fftw.hpp"

namespace volute {
namespace {

constexpr std::string_view parts_source =
#include "mpi_parts.inc"
    ;
constexpr std::string_view fftw_mpi_source =
#include "mpi_fftw_mpi.inc"
    ;
constexpr std::string_view subject_source =
#include "mpi_subject.inc"
    ;
constexpr std::string_view reference_source =
#include "mpi_reference.inc"
    ;
constexpr std::string_view check_source =
#include "mpi_check.inc"
    ;
constexpr std::string_view race_source =
#include "mpi_race.inc"
    ;

// {0} is the name, {1} the type of a real, and {2} the arrays.
constexpr std::string_view glue_source = R"(#include "{0}.h"
int volute_harness_create(MPI_Comm volute_comm, void **volute_plan) {{
  {0}_plan *volute_made = NULL;
  const int volute_status = {0}_create(volute_comm, &volute_made);
  *volute_plan = volute_made;
  return volute_status;
}}
void volute_harness_box(const void *plan, int side, ptrdiff_t *start, ptrdiff_t *count) {{
  {0}_box((const {0}_plan *)plan, side, start, count);
}}
int volute_harness_call(void *plan, {1} *const *arrays) {{ return {0}(({0}_plan *)plan, {2}); }}
void volute_harness_destroy(void *plan) {{ {0}_destroy(({0}_plan *)plan); }}
)";

std::string opening_for(std::string_view real, Size dimensions) {
  return fmt::format("#include <stddef.h>\n#define DIMENSIONS {}\ntypedef {} real;\n{}", dimensions,
                     real, parts_source);
}

std::string kind_of_transform(const spl::Transform& transform) {
  const std::optional<int> kind = fftw_real_to_real_kind(transform.family);
  return kind ? std::to_string(*kind) : std::string(name_of(transform.family));
}

/// `letter` ends the prefix of FFTW's names in the precision.
std::string fftw_mpi_part(const spl::Transform& transform, std::string_view letter) {
  return fmt::format(
      "#define FFTW(name) fftw{}_##name\n#define FIRST_KIND {}\n"
      "static const ptrdiff_t points[] = {{{}}};\n{}",
      letter, kind_of_transform(transform), fmt::join(transform.extents, ", "), fftw_mpi_source);
}

/// The files of a program whose `main` follows the subject. A hyphen keeps their names from that of
/// the function.
std::vector<File> with_subject(const DistributedFunction& function, const Sources& sources,
                               const std::string& main) {
  const Distribution& distribution = function.distribution;
  const std::string_view real = c_name_of(function.precision());
  std::vector<std::string> extents, arrays;
  std::vector<Size> value_reals;
  for (Size side = 0; side < distribution.sides(); ++side) {
    extents.push_back(fmt::format("{{{}}}", fmt::join(distribution.arrays[side].extents, ", ")));
    value_reals.push_back(parts_of(distribution.arrays[side].domain));
    arrays.push_back(fmt::format("arrays[{}]", side));
  }
  std::vector<File> files{
      {"the-main.c",
       fmt::format(
           "{}#define SIDES {}\n#define THREADS {}\n"
           "static const ptrdiff_t extents[][DIMENSIONS] = {{{}}}, value_reals[] = {{{}}};\n{}{}",
           opening_for(real, distribution.dimensions()), distribution.sides(), function.threads,
           fmt::join(extents, ", "), fmt::join(value_reals, ", "), subject_source, main)},
      {"the-glue.c", fmt::format(glue_source, function.name, real, fmt::join(arrays, ", "))}};
  add_files(sources, files);
  return files;
}

std::vector<std::string> flags_for(const DistributedFunction& function) {
  return function.threads > 1 ? std::vector<std::string>{"-fopenmp"} : std::vector<std::string>{};
}

void write_bytes(const std::filesystem::path& file, const void* data, Size bytes) {
  if (!std::ofstream(file, std::ios::binary).write(static_cast<const char*>(data), bytes).flush())
    throw Unavailable("cannot write " + file.string(), "free some space, or name another TMPDIR");
}

void read_bytes(const std::filesystem::path& file, void* data, Size bytes) {
  if (!std::ifstream(file, std::ios::binary).read(static_cast<char*>(data), bytes))
    throw Unavailable("cannot read " + file.string(), "name another TMPDIR");
}

/// What follows the label, on each line of the output that starts with it.
std::vector<std::string> lines_after(std::string_view label, const std::string& output) {
  std::vector<std::string> found;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(label)) found.push_back(line.substr(label.size()));
  }
  return found;
}

/// The factors of a product in the order in which they apply, without its numbers.
std::vector<Formula> unscaled_factors(const Formula& formula) {
  if (formula.is<spl::Identity>()) return {};
  if (!formula.is<spl::Product>() && !formula.is<spl::Scaled>()) return {formula};
  std::vector<Formula> factors;
  for (const Formula& operand : formula.operands()) {
    const std::vector<Formula> own = unscaled_factors(operand);
    factors.insert(factors.begin(), own.begin(), own.end());
  }
  return factors;
}

/// What the race needs to know of FFTW-MPI; nothing if that has no plans for the function.
std::string peer_of(const DistributedFunction& function) {
  const std::vector<Formula> factors = unscaled_factors(function.specification.formula);
  const Distribution& distribution = function.distribution;
  const bool convolves = factors.size() == 3 && factors[1].is<spl::RunTimeDiagonal>() &&
                         fftw_mpi_offers(factors[2]) &&
                         factors[0].shape().output == factors[2].shape().input &&
                         distribution.input() == distribution.output();
  if ((factors.size() != 1 && !convolves) || !fftw_mpi_offers(factors[0])) return "";
  return fmt::format(
      "{}#define FIRST_FLAGS (0{}{})\n{}",
      fftw_mpi_part(as_transform(factors[0]).value(), info_of(function.precision()).suffix),
      is_transposed(distribution.input()) ? " | FFTW_MPI_TRANSPOSED_IN" : "",
      convolves || is_transposed(distribution.output()) ? " | FFTW_MPI_TRANSPOSED_OUT" : "",
      convolves ? fmt::format("#define SECOND_KIND {}\n",
                              kind_of_transform(as_transform(factors[2]).value()))
                : "");
}

void require_success(const ProcessResult& result) {
  if (result.status != 0)
    throw Unavailable(
        fmt::format("the ranks ended with status {}: {:.2000}", result.status, result.output),
        "check that FFTW-MPI was built for this MPI, and that there is enough memory");
}

}  // namespace

bool fftw_mpi_offers(const Formula& formula) {
  // It drops a dimension of one value, and then divides another.
  const auto* named = formula.as<spl::Transform>();
  return fftw_offers(formula) && named != nullptr && std::ranges::count(named->extents, 1) == 0;
}

RankProgram::RankProgram(Mpi mpi, const std::vector<File>& files,
                         const std::vector<std::string>& flags,
                         const std::vector<std::string>& fftw_libraries)
    : mpi_(std::move(mpi)) {
  std::vector<std::string> all = flags;
  if (const char* place = std::getenv("VOLUTE_FFTW_DIR");
      place != nullptr && !fftw_libraries.empty())
    all.insert(all.end(), {fmt::format("-I{}/../include", place), fmt::format("-L{}", place),
                           fmt::format("-Wl,-rpath,{}", place)});
  for (const std::string& library : fftw_libraries) all.push_back("-l" + library);
  const std::optional<std::string> failure = mpi_.build(folder() / "the-program", files, all);
  if (!failure) return;
  if (failure->find("fftw3") != std::string::npos)
    throw Unavailable("FFTW-MPI is needed for the comparison: " + *failure,
                      "install it (on Debian or Ubuntu: apt install libfftw3-mpi-dev), or name its "
                      "folder in VOLUTE_FFTW_DIR; 'volute gen' works without it");
  throw Unavailable("cannot build a program with MPI: " + *failure,
                    "install MPI's headers (on Debian or Ubuntu: apt install libopenmpi-dev), or "
                    "name another compiler in MPICC");
}

ProcessResult RankProgram::run(Size ranks, Size threads) const {
  ProcessResult result =
      mpi_.run({(folder() / "the-program").string(), folder().string()}, ranks, threads);
  if (lines_after("started", result.output).empty())
    throw Unavailable(
        fmt::format("cannot start {} ranks: the launcher ended with status {} {:.2000}", ranks,
                    result.status, result.output),
        "give fewer with --ranks, or name another launcher in MPIEXEC");
  if (const auto reasons = lines_after("unavailable: ", result.output); !reasons.empty())
    throw Unavailable(reasons.front(), "use a smaller size, and a TMPDIR that all ranks can reach");
  return result;
}

FftwMpiReference::FftwMpiReference(const Mpi& mpi, const Formula& formula)
    : output_reals_(formula.rows() * parts_of(formula.shape().output)),
      program_(
          mpi,
          {{"reference.c",
            opening_for("long double", count_of(as_transform(formula).value().extents)) +
                fftw_mpi_part(as_transform(formula).value(), "l") + std::string(reference_source)}},
          {}, {"fftw3l_mpi", "fftw3l"}) {}

std::vector<Real> FftwMpiReference::operator()(const std::vector<Real>& x, Size ranks) const {
  constexpr Size real_bytes = sizeof(long double);
  write_bytes(program_.folder() / "0", in_long_doubles(x).data(), count_of(x) * real_bytes);
  write_bytes(program_.folder() / "1", "", 0);
  require_success(program_.run(ranks, 1));
  std::vector<long double> y(output_reals_);
  read_bytes(program_.folder() / "1", y.data(), output_reals_ * real_bytes);
  return from_long_doubles(y);
}

GatheredFunction::GatheredFunction(const Mpi& mpi, const DistributedFunction& function,
                                   const Sources& sources)
    : threads_(function.threads),
      program_(mpi, with_subject(function, sources, std::string(check_source)),
               flags_for(function)) {
  for (Size side = 0; side < function.distribution.sides(); ++side) {
    const DistributedArray& array = function.distribution.arrays[side];
    side_bytes_.push_back(array.values() * parts_of(array.domain) * bytes_of(function.precision()));
  }
}

std::optional<std::string> GatheredFunction::operator()(const std::vector<void*>& pointers,
                                                        Size ranks) const {
  for (std::size_t side = 0; side < pointers.size(); ++side)
    write_bytes(program_.folder() / std::to_string(side), pointers[side], side_bytes_[side]);
  const ProcessResult result = program_.run(ranks, threads_);
  read_bytes(program_.folder() / "1", pointers[1], side_bytes_[1]);
  if (result.status == 0) return std::nullopt;
  const std::vector<std::string> faults = lines_after("fault: ", result.output);
  return faults.empty()
             ? fmt::format("the ranks ended with status {}: {:.2000}", result.status, result.output)
             : faults.front();
}

RankTimes race_on_ranks(const Mpi& mpi, const DistributedFunction& function, const Sources& sources,
                        Size ranks) {
  const std::string peer = peer_of(function),
                    fftw = fmt::format("fftw3{}", info_of(function.precision()).suffix);
  std::vector<std::string> libraries{fftw + "_mpi", fftw};
  if (function.threads > 1) libraries.insert(libraries.begin() + 1, fftw + "_omp");
  if (peer.empty()) libraries.clear();
  const RankProgram program(mpi, with_subject(function, sources, peer + std::string(race_source)),
                            flags_for(function), libraries);
  const ProcessResult result = program.run(ranks, function.threads);
  require_success(result);
  RankTimes times{std::stod(lines_after("time: volute ", result.output).at(0))};
  for (const std::string& text : lines_after("time: fftw ", result.output))
    times.fftw_seconds = std::min(times.fftw_seconds.value_or(std::stod(text)), std::stod(text));
  return times;
}

}  // namespace volute
