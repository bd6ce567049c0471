#include "codegen/emit_launches.hpp"

#include <algorithm>

#include <fmt/format.h>
#include "codegen/emit_tables.hpp"
#include "codegen/emit_task.hpp"
#include "codegen/function.hpp"
#include "codegen/spelling.hpp"
#include "machine/gpu.hpp"

namespace volute {
namespace {

// {0} is the prefix, {1} the parameters for the caller's arrays, {2} their addresses, {3} the type
// of a real, and {4} the shared memory that a kernel gets without asking.
constexpr std::string_view start_source = R"(template <class Kernel>
static cudaError_t {0}_start(Kernel *kernel, size_t units, size_t units_of_block, unsigned threads,
    int shared_bytes, {1}, {3} *work, cudaStream_t stream) {{
  void *arguments[] = {{{2}, &work, &units}};
  const unsigned blocks = (unsigned)((units + units_of_block - 1) / units_of_block);
  if (shared_bytes > {4}) {{
    const cudaError_t status =
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
    if (status != cudaSuccess) return status;
  }}
  return cudaLaunchKernel(kernel, dim3(blocks), dim3(threads), arguments, (size_t)shared_bytes, stream);
}}

)";

/// The launches of a grid, in their order, as the routines of its code are.
class StageEmitter {
 public:
  StageEmitter(const Code& code, const std::string& prefix, CWriter& definitions)
      : functions_(code, prefix, definitions), routine_(code.routines.begin()) {}

  std::string next(const Launch& launch, bool spare_threads) {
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
      emit_stage(tasks, writer);
    }
    return writer.text();
  }

 private:
  void emit_stage(const std::vector<TaskInBlock>& tasks, CWriter& writer) {
    if (tasks.front().stage.overwrites) {
      for (const TaskInBlock& each : tasks) emit_task(each, TaskPart::Loads, functions_, writer);
      writer.line("__syncthreads();");
      for (const TaskInBlock& each : tasks) emit_task(each, TaskPart::Rest, functions_, writer);
      return;
    }
    for (const TaskInBlock& each : tasks) {
      const bool apart = each.task.loads_ahead && each.task.rounds(each.launch.threads) > 1;
      if (apart) emit_task(each, TaskPart::Loads, functions_, writer);
      emit_task(each, apart ? TaskPart::Rest : TaskPart::Both, functions_, writer);
    }
  }

  DeviceFunctions functions_;
  std::vector<Routine>::const_iterator routine_;
};

class LaunchEmitter {
 public:
  LaunchEmitter(const Code& code, const std::string& prefix, CWriter& definitions)
      : code_(code),
        prefix_(prefix),
        real_(Spelling(code.target).real_type()),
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
    for (const GridStep& step : steps)
      std::visit([&](const auto& each) { emit(each); }, step.value);
  }

  void emit(const Relaunch& again) {
    calls_.open("for (int i{0} = 0; i{0} < {1}; ++i{0})", calls_.depth(), again.count);
    emit(again.body);
    calls_.close();
  }

  void emit(const Launch& launch) {
    const std::string name = fmt::format("{}_launch{}", prefix_, launches_++),
                      body = stages_.next(launch, false);
    const bool pairs = body.find("<Aligned>") != std::string::npos;
    definitions_.comment(
        launch.digits.empty()
            ? fmt::format("A block takes {} transforms.", launch.units)
            : fmt::format("A transform has {} independent units, and a block takes {}.",
                          launch.parts(), launch.units));
    if (pairs) definitions_.line("template <bool Aligned>");
    definitions_.line("static __global__ void __launch_bounds__({}, 1)", launch.threads);
    definitions_.open("{}({}, {} *work, size_t units)", name,
                      parameter_list(code_, code_.grid->in_place ? "" : "__restrict__ "), real_);
    emit_prologue(launch, body);
    definitions_.verbatim(body);
    definitions_.close();
    definitions_.blank();

    asks_alignment_ = asks_alignment_ || pairs;
    calls_.line("status = {}_start({},", prefix_,
                pairs ? fmt::format("aligned ? &{0}<true> : &{0}<false>", name) : name);
    calls_.line("    {}batch, {}, {}, {}, {}, scratch, (cudaStream_t)stream);",
                launch.digits.empty() ? "" : fmt::format("{}*", launch.parts()), launch.units,
                launch.threads, launch.shared_length * bytes_of(code_.target.precision),
                argument_list(code_));
    calls_.line("if (status != cudaSuccess) return status;");
  }

  /// Defines the names that the body uses, and moves the pointers to the block's first transform.
  void emit_prologue(const Launch& launch, const std::string& body) {
    const auto uses = [&](std::string_view text) { return body.find(text) != std::string::npos; };
    if (uses("= shared")) {
      definitions_.line("extern __shared__ __align__(16) unsigned char volute_shared[];");
      definitions_.line("{0} *const shared = ({0} *)volute_shared;", real_);
    }
    if (uses("= thread")) definitions_.line("const unsigned thread = threadIdx.x;");
    std::map<std::string, Size> pitches;
    for (const BlockStage& stage : launch.stages) {
      for (const Region& region : {stage.source, stage.target}) {
        const Size arrays = region.storage == Storage::Work ? 1
                            : region.is_shared()            ? 0
                                                 : code_.vectors[region.vector].map->arrays();
        for (Size array = 0; array < arrays; ++array)
          pitches[base_name(code_, region, array)] = region.pitch;
      }
    }
    definitions_.line("const size_t first = (size_t){}*blockIdx.x;", launch.units);
    if (uses("< live"))
      definitions_.line("const int live = units - first < {0} ? (int)(units - first) : {0};",
                        launch.units);
    if (uses("= start"))
      definitions_.line("const unsigned start = (unsigned)(first % {});", launch.parts());
    for (const auto& [name, pitch] : pitches)
      definitions_.line("{} += first{}*{};", name,
                        launch.digits.empty() ? "" : fmt::format("/{}", launch.parts()), pitch);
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
  emit_tables(code, name, writer);
  const std::string body =
      StageEmitter(code, name, writer).next(*launches_of(code.grid.value()).front().launch, true);
  writer.open("static __device__ __forceinline__ void {}({} *shared)", name,
              Spelling(code.target).real_type());
  writer.line(
      "const unsigned thread = threadIdx.x + blockDim.x*(threadIdx.y + blockDim.y*threadIdx.z);");
  writer.line("__syncthreads();");
  writer.verbatim(body);
  writer.line("__syncthreads();");
  writer.close();
}

}  // namespace volute
