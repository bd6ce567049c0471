// What one thread does for a task, as statements of CUDA C++.
#pragma once

#include <string>

#include "codegen/c/writer.hpp"
#include "codegen/cuda/device_functions.hpp"

namespace volute {

struct TaskInBlock {
  const Launch& launch;
  const BlockStage& stage;
  const Task& task;
  const Routine& routine;
  /// The name of its array of loaded values.
  std::string values;
  /// Whether the block may have more threads than the launch says.
  bool spare_threads;
};

enum class TaskPart { Loads, Rest, Both };

/// The names that statements rely on, beside the launch's pointers to global memory.
struct UsedVariables {
  bool shared = false;
  bool thread = false;
  /// The block's units that exist, and the number of its first unit within its transform.
  bool live = false;
  bool start = false;
  /// The parameter of the template.
  bool aligned = false;
};

/// Adds to `reliance` what the statements need.
void emit_task(const TaskInBlock& task, TaskPart part, DeviceFunctions& functions,
               UsedVariables& uses, CWriter& writer);

/// The name of the pointer at which a region's storage starts for the block.
std::string base_name(const Code& code, const Region& region, Size array);

}  // namespace volute
