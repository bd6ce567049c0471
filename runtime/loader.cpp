#include "runtime/loader.hpp"

#include <fmt/format.h>

#include "codegen/ir/build.hpp"
#include "codegen/jit/assemble.hpp"
#include "runtime/jit/loaded_image.hpp"
#include "runtime/parallel.hpp"

namespace volute {
namespace {

jit::Image image_of(const Function& function, bool listing,
                    const std::function<void()>& checkpoint) {
  return jit::assemble(ir::module_of(function), {host_architecture().value(),
                                                 function.variant_for_host(), listing, checkpoint});
}

Callable as_machine_code(const Function& function, const std::function<void()>& checkpoint) {
  const auto image = std::make_shared<jit::LoadedImage>(image_of(function, false, checkpoint));
  image->fill_tables();
  image->reserve_scratch(function.work_bytes());
  return {[image](const std::string& name) { return image->entry_point(name); }, function.name};
}

}  // namespace

std::optional<std::string> obstacle_to_machine_code(const Target& target) {
  if (target.is_fixed_point()) return "Volute makes no machine code for fixed point";
  if (target.isa != nullptr && target.isa->architecture == Architecture::Other)
    return "Volute makes no machine code for --isa generic";
  if (!jit::has_assembler()) return "this Volute was built without asmjit";
  if (host_architecture().value_or(Architecture::Other) == Architecture::Other)
    return "this processor is neither x86-64 nor AArch64";
  if (!jit::allows_machine_code()) return "this system refuses executable memory";
  return std::nullopt;
}

Loader::Loader(Route route, const Target& target) {
  require_host_support(target);
  const std::optional<std::string> obstacle =
      route == Route::MachineCode ? obstacle_to_machine_code(target) : std::nullopt;
  if (route == Route::MachineCode && !obstacle) return;
  try {
    compiler_ = Compiler::find(target.threads);
  } catch (Unavailable& error) {
    if (obstacle) error.add_context(*obstacle + ", so it needs a C compiler");
    throw;
  }
}

std::vector<Callable> Loader::load(std::span<const Function> functions,
                                   const std::function<void()>& checkpoint) const {
  if (compiler_) {
    std::vector<Sources> sources;
    for (const Function& function : functions) sources.push_back(emit_c(function));
    return compiler_->compile(sources, checkpoint);
  }
  std::vector<Callable> all(functions.size());
  for_each_in_parallel(functions.size(),
                       [&](std::size_t i) { all[i] = as_machine_code(functions[i], checkpoint); });
  return all;
}

std::string Loader::assembly_of(const Function& function,
                                const std::function<void()>& checkpoint) const {
  return compiler_ ? compiler_->assembly_of(emit_c(function), checkpoint)
                   : image_of(function, true, checkpoint).listing;
}

std::string Loader::description() const {
  return compiler_ ? compiler_->description() : "Volute " VOLUTE_VERSION ", in process";
}

}  // namespace volute
