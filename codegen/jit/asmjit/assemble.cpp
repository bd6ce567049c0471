#include "codegen/jit/assemble.hpp"

#include "codegen/jit/asmjit/encoder.hpp"
#include "codegen/jit/linear_scan.hpp"
#include "codegen/jit/unit.hpp"

namespace volute::jit {
namespace {

/// The place of each among the unit's procedures. The tables are always filled, so NAME_init has
/// nothing to do.
std::map<std::string, int> lower_entry_points(const ir::Module& module, Unit& unit) {
  std::map<std::string, int> numbers;
  for (const ir::Section* section : {&module.variants.at(unit.variant), &module.entry_points}) {
    for (const auto& declaration : section->declarations) {
      const auto* source = std::get_if<ir::Procedure>(&declaration);
      if (source != nullptr && source->role == ir::Procedure::Role::EntryPoint)
        numbers[source->name] = unit.number_of(source->name);
    }
  }
  Builder init(module.name + "_init", unit.convention);
  init.enter(0);
  numbers[module.name + "_init"] = static_cast<int>(unit.procedures.size());
  unit.procedures.push_back(init.finish({0}));
  return numbers;
}

}  // namespace

bool has_assembler() { return true; }

Image assemble(const ir::Module& module, const AssemblyOptions& options) {
  const Isa& isa = *module.variants.at(options.variant).target.isa;
  ensure(!isa.gpu && isa.architecture.value_or(options.architecture) == options.architecture,
         "the instruction set is one of the architecture");
  const Backend backend =
      options.architecture == Architecture::X86_64 ? x86_64_backend() : aarch64_backend();
  Unit unit(module, options.variant, backend.convention, backend.select, options.checkpoint);
  const std::map<std::string, int> entry_points = lower_entry_points(module, unit);
  const int fill = module.fill.empty() ? 0 : unit.number_of(module.fill);
  for (Procedure& each : unit.procedures) allocate_registers(each, backend.convention);

  Image& image = unit.image;
  image.zeroed_bytes = round_up(image.zeroed_bytes, backend.page_bytes);
  image.constant_bytes = round_up(count_of(image.constants), backend.page_bytes);
  asmjit::StringLogger logger;
  asmjit::CodeHolder holder;
  require(holder.init(asmjit::Environment(backend.arch)));
  logger.setIndentation(asmjit::FormatIndentationGroup::kCode, 2);
  if (options.listing) holder.setLogger(&logger);
  const std::vector<Size> starts =
      backend.encoder(holder, backend.convention, isa)->encode(unit.procedures, image);

  for (const auto& [name, number] : entry_points) image.entry_points[name] = starts[number];
  if (!module.fill.empty()) image.fill = starts[fill];
  const asmjit::CodeBuffer& code = holder.textSection()->buffer();
  const auto bytes = std::as_bytes(std::span(code.data(), code.size()));
  image.code.assign(bytes.begin(), bytes.end());
  image.listing.assign(logger.data(), logger.dataSize());
  return std::move(image);
}

}  // namespace volute::jit
