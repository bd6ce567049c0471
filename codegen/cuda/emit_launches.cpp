#include "codegen/cuda/emit_launches.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include "codegen/c/emit_tables.hpp"
#include "codegen/c/intrinsics.hpp"
#include "codegen/cuda/emit_task.hpp"
#include "codegen/ir/function.hpp"
#include "machine/gpu.hpp"

namespace volute {
namespace {

// {0} is the prefix, {1} the parameters for the caller's arrays, {2} their addresses, {3} the type
// of a real, and {4} the shared memory that a kernel gets without asking.
constexpr std::string_view start_source = R"(template <class Kernel>
static cudaError_t {0}_start(Kernel *kernel, size_t blocks, unsigned threads, int shared_bytes,
    {1}, {3} *work, size_t batch, cudaStream_t stream) {{
  void *arguments[] = {{{2}, &work, &batch}};
  if (shared_bytes > {4}) {{
    const cudaError_t status =
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
    if (status != cudaSuccess) return status;
  }}
  return cudaLaunchKernel(kernel, dim3((unsigned)blocks), dim3(threads), arguments,
                          (size_t)shared_bytes, stream);
}}

)";

/// Statements, and the names that they leave to others to define.
struct Body {
  std::string text;
  UsedVariables uses;
};

/// The launches of a grid, in their order, as the routines of its code are.
class StageEmitter {
 public:
  StageEmitter(const Code& code, const std::string& prefix, CWriter& definitions)
      : functions_(code, prefix, definitions), routine_(code.routines.begin()) {}

  Body next(const Launch& launch, bool spare_threads) {
    UsedVariables uses;
    CWriter writer(1);
    Size arrays = 0;
    for (const BlockStage& stage : launch.stages) {
      if (stage.waits) writer.line("__syncthreads();");
      if (stage.tasks.empty()) continue;
      writer.blank();
      writer.comment(routine_->label);
      std::vector<TaskInBlock> tasks;
      tasks.reserve(stage.tasks.size());
      for (const Task& task : stage.tasks)
        tasks.push_back(
            {launch, stage, task, *routine_++, fmt::format("x{}", arrays++), spare_threads});
      emit_stage(tasks, uses, writer);
    }
    return {writer.text(), uses};
  }

 private:
  void emit_stage(const std::vector<TaskInBlock>& tasks, UsedVariables& uses, CWriter& writer) {
    if (tasks.front().stage.overwrites) {
      for (const TaskInBlock& each : tasks)
        emit_task(each, TaskPart::Loads, functions_, uses, writer);
      writer.line("__syncthreads();");
      for (const TaskInBlock& each : tasks)
        emit_task(each, TaskPart::Rest, functions_, uses, writer);
      return;
    }
    for (const TaskInBlock& each : tasks) {
      const bool apart = each.task.loads_ahead && each.task.rounds(each.launch.threads) > 1;
      if (apart) emit_task(each, TaskPart::Loads, functions_, uses, writer);
      emit_task(each, apart ? TaskPart::Rest : TaskPart::Both, functions_, uses, writer);
    }
  }

  DeviceFunctions functions_;
  std::vector<Routine>::const_iterator routine_;
};

bool joins(const GridStep& step) {
  const auto* launch = std::get_if<Launch>(&step.value);
  return launch != nullptr && launch->joins;
}

std::string units_text(const Launch& launch) {
  return launch.digits.empty() ? "batch" : fmt::format("{}*batch", launch.parts());
}

std::string blocks_text(const Launch& launch) {
  return launch.units == 1
             ? units_text(launch)
             : fmt::format("({} + {})/{}", units_text(launch), launch.units - 1, launch.units);
}

class LaunchEmitter {
 public:
  LaunchEmitter(const Code& code, const std::string& prefix, CWriter& definitions)
      : code_(code),
        prefix_(prefix),
        real_(Intrinsics(code.target).real_type()),
        definitions_(definitions),
        stages_(code, prefix, definitions) {}

  std::string run() {
    emit(code_.grid.value().steps);
    std::vector<std::string> addresses, bits;
    for (const std::string& name : pointer_names(code_)) {
      addresses.push_back('&' + name);
      bits.push_back("(uintptr_t)" + name);
    }
    if (launches_ > 0)
      definitions_.verbatim(fmt::format(start_source, prefix_, parameter_list(code_),
                                        fmt::join(addresses, ", "), real_,
                                        Gpu::plain_shared_bytes));
    CWriter head(1);
    if (asks_alignment_)
      head.line("const bool aligned = ({}) % sizeof({}2) == 0;", fmt::join(bits, " | "), real_);
    return head.text() + calls_.text();
  }

 private:
  void emit(const std::vector<GridStep>& steps) {
    for (auto step = steps.begin(); step != steps.end();) {
      if (const auto* again = std::get_if<Relaunch>(&step->value)) {
        emit(*again);
        ++step;
        continue;
      }
      std::vector<const Launch*> joined;
      do {
        joined.push_back(&std::get<Launch>(step++->value));
      } while (step != steps.end() && joins(*step));
      emit(joined);
    }
  }

  void emit(const Relaunch& again) {
    calls_.open("for (int i{0} = 0; i{0} < {1}; ++i{0})", calls_.depth(), again.count);
    emit(again.body);
    calls_.close();
  }

  /// One kernel, and the statements that start it.
  void emit(const std::vector<const Launch*>& joined) {
    const std::string name = fmt::format("{}_launch{}", prefix_, launches_++);
    Size threads = 0;
    std::vector<std::string> blocks;
    for (const Launch* launch : joined) {
      threads = std::max(threads, launch->threads);
      blocks.push_back(blocks_text(*launch));
    }
    const Body body =
        joined.size() == 1 ? body_of(*joined.front(), "blockIdx.x") : choice_among(joined, name);
    const bool pairs = body.uses.aligned;
    define(fmt::format("__global__ void __launch_bounds__({}, 1)", threads), name, "", body);
    asks_alignment_ = asks_alignment_ || pairs;
    calls_.line("status = {}_start({},", prefix_,
                pairs ? fmt::format("aligned ? &{0}<true> : &{0}<false>", name) : name);
    calls_.line("    {}, {}, {}, {}, scratch, batch, (cudaStream_t)stream);",
                fmt::join(blocks, " + "), threads,
                joined.front()->shared_length * bytes_of(code_.target.precision),
                argument_list(code_));
    calls_.line("if (status != cudaSuccess) return status;");
  }

  void define(std::string_view kind, const std::string& name, std::string_view more_parameters,
              const Body& body) {
    if (body.uses.aligned) definitions_.line("template <bool Aligned>");
    definitions_.line("static {}", kind);
    definitions_.open("{}({}, {} *work, size_t batch{})", name,
                      parameter_list(code_, code_.grid->in_place ? "" : "__restrict__ "), real_,
                      more_parameters);
    definitions_.verbatim(body.text);
    definitions_.close();
    definitions_.blank();
  }

  /// Defines a function for each of the launches, and gives the statements that find the block's.
  Body choice_among(const std::vector<const Launch*>& joined, const std::string& kernel) {
    CWriter choice(1);
    UsedVariables uses;
    choice.line("size_t block = blockIdx.x;");
    for (std::size_t i = 0; i < joined.size(); ++i) {
      const Launch& launch = *joined[i];
      const std::string name = fmt::format("{}_piece{}", kernel, i);
      Body body = body_of(launch, "block");
      body.text.insert(0, fmt::format("  if (threadIdx.x >= {}) return;\n", launch.threads));
      define("__device__ __forceinline__ void", name, ", size_t block", body);
      uses.aligned |= body.uses.aligned;
      if (i > 0) choice.line("block -= {};", blocks_text(*joined[i - 1]));
      choice.line("if (block < {}) return {}{}({}, work, batch, block);", blocks_text(launch), name,
                  body.uses.aligned ? "<Aligned>" : "", argument_list(code_));
    }
    return {choice.text(), uses};
  }

  /// The stages, after the names that they use. The pointers move to the block's first transform.
  Body body_of(const Launch& launch, std::string_view block) {
    const auto [text, uses] = stages_.next(launch, false);
    CWriter head(1);
    head.comment(launch.digits.empty()
                     ? fmt::format("Transforms to a block: {}.", launch.units)
                     : fmt::format("A transform has {} independent units, and a block takes {}.",
                                   launch.parts(), launch.units));

    if (uses.shared) {
      head.line("extern __shared__ __align__(16) unsigned char volute_shared[];");
      head.line("{0} *const shared = ({0} *)volute_shared;", real_);
    }
    if (uses.thread) head.line("const unsigned thread = threadIdx.x;");
    std::map<std::string, Size> pitches;
    for (const BlockStage& stage : launch.stages) {
      for (const Region& region : {stage.source, stage.target}) {
        const Size arrays = region.storage == Storage::Work ? 1
                            : region.is_shared()            ? 0
                                                 : code_.buffers[region.buffer].map->arrays();
        for (Size array = 0; array < arrays; ++array)
          pitches[base_name(code_, region, array)] = region.pitch;
      }
    }
    head.line("const size_t first = (size_t){}*{};", launch.units, block);
    if (uses.live)
      head.line("const int live = {1} - first < {0} ? (int)({1} - first) : {0};", launch.units,
                units_text(launch));
    if (uses.start) head.line("const unsigned start = (unsigned)(first % {});", launch.parts());
    for (const auto& [name, pitch] : pitches)
      head.line("{} += first{}*{};", name,
                launch.digits.empty() ? "" : fmt::format("/{}", launch.parts()), pitch);
    return {head.text() + text, {.aligned = uses.aligned}};
  }

  const Code& code_;
  const std::string& prefix_;
  std::string_view real_;
  CWriter& definitions_;
  StageEmitter stages_;
  CWriter calls_{1};
  int launches_ = 0;
  bool asks_alignment_ = false;
};

}  // namespace

std::string emit_launches(const Code& code, const std::string& prefix, CWriter& writer) {
  return LaunchEmitter(code, prefix, writer).run();
}

void emit_block_function(const Code& code, const std::string& name, CWriter& writer) {
  Definitions own;
  emit_tables(code, name, own, writer);
  const std::string body = StageEmitter(code, name, writer)
                               .next(*launches_of(code.grid.value()).front().launch, true)
                               .text;
  writer.open("static __device__ __forceinline__ void {}({} *shared{})", name,
              Intrinsics(code.target).real_type(), diagonal_parameters(code));
  writer.line(
      "const unsigned thread = threadIdx.x + blockDim.x*(threadIdx.y + blockDim.y*threadIdx.z);");
  writer.line("__syncthreads();");
  writer.verbatim(body);
  writer.line("__syncthreads();");
  writer.close();
}

}  // namespace volute
