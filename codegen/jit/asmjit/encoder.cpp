#include "codegen/jit/asmjit/encoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <new>
#include <stdexcept>

#ifdef ASMJIT_STATIC
// Debian's static library has these three in an object file that cannot go into a shared library,
// because of how it reaches stderr. With them here, the linker leaves that file out.
const char* asmjit::DebugUtils::errorAsString(Error /*error*/) noexcept { return "asmjit's error"; }
void asmjit::DebugUtils::debugOutput(const char* str) noexcept { std::fputs(str, stderr); }
void asmjit::DebugUtils::assertionFailed(const char* file, int line, const char* msg) noexcept {
  std::fprintf(stderr, "%s:%d: %s\n", file, line, msg);
  std::abort();
}
#endif

namespace volute::jit {

void require(asmjit::Error error) {
  if (error == asmjit::kErrorOutOfMemory) throw std::bad_alloc();
  if (error != asmjit::kErrorOk)
    throw std::logic_error(fmt::format("asmjit refuses an instruction with error {}", error));
}

std::vector<Size> Encoder::encode(const std::vector<Procedure>& procedures, Image& image) {
  require(assembler().bind(start_of_code_ = new_label()));
  for (const Procedure& each : procedures) {
    procedure_ = &each;
    needs_frame_ = frame_bytes() > 0 || !saved_registers().empty() ||
                   std::ranges::any_of(each.operations, [](const Operation& operation) {
                     return operation.calls() || operation.place.base == region::incoming_arguments;
                   });
    labels_.resize(each.labels);
    for (asmjit::Label& label : labels_) label = new_label();
    align(Caches::line_bytes);
    name_what_follows(each.names.front(), image);
    remark(each.names.front() + ':');
    require(assembler().bind(entries_.emplace_back(new_label())));
    starts_.push_back(static_cast<Size>(assembler().offset()));
    for (const Operation& operation : each.operations) encode(operation, image);
  }
  name_what_follows("", image);
  std::erase_if(image.symbols, [](const Symbol& symbol) { return symbol.bytes == 0; });
  return starts_;
}

void Encoder::encode(const Operation& operation, Image& image) {
  const auto& [opcode, result, operands, place, number, condition] = operation;
  std::vector<std::pair<Register, Operand>> moves;
  switch (opcode) {
    case Opcode::Vector: return encode_vector(procedure_->vectors[number], place);
    case Opcode::Enter:
      enter();
      for (std::size_t i = 0; i < operands.size(); ++i)
        moves.emplace_back(operands[i].reg, Operand{convention_.arguments[i]});
      return move_together(std::move(moves));
    case Opcode::Return: return leave(operands[0]);
    case Opcode::Call:
    case Opcode::CallService:
      for (std::size_t i = 0; i < operands.size(); ++i)
        moves.emplace_back(convention_.arguments[i], operands[i]);
      move_together(std::move(moves));
      return move_together(
          {{result,
            {opcode == Opcode::Call ? call(entries_.at(number))
                                    : call_through(number * word_bytes - image.constant_bytes)}}});
    case Opcode::Move: return move_together({{result, operands[0]}});
    case Opcode::LoopLabel: align(32); [[fallthrough]];
    case Opcode::Label: return require(assembler().bind(labels_[number]));
    case Opcode::Mark:
      remark("  ; " + procedure_->names[number]);
      return name_what_follows(procedure_->names[number], image);
    default: break;
  }
  if (!region::is_in_image(place.base)) return encode_integer(operation);
  address_in_image(result, place.base == region::procedure
                               ? starts_.at(place.offset)
                               : place.offset - image.constant_bytes -
                                     (place.base == region::zeroed ? image.zeroed_bytes : 0));
}

void Encoder::move_together(std::vector<std::pair<Register, Operand>> moves) {
  std::erase_if(moves, [](const auto& each) { return each.first == each.second.reg; });
  while (!moves.empty()) {
    const auto is_read = [&](Register reg) {
      return std::ranges::any_of(moves, [&](const auto& each) { return each.second.reg == reg; });
    };
    const auto next =
        std::ranges::find_if(moves, [&](const auto& each) { return !is_read(each.first); });
    if (next != moves.end()) {
      move(next->first, next->second);
      moves.erase(next);
      continue;
    }
    // Only cycles are left.
    const Register blocked = moves.front().first;
    move(scratch_, {blocked});
    for (auto& [to, from] : moves) from.reg = from.reg == blocked ? scratch_ : from.reg;
  }
}

asmjit::Label Encoder::new_label() {
  const asmjit::Label label = assembler().newLabel();
  if (!label.isValid()) throw std::bad_alloc();
  return label;
}

void Encoder::remark(const std::string& text) {
  if (assembler().hasLogger()) require(assembler().comment(text.c_str()));
}

void Encoder::align(std::uint32_t bytes) {
  require(assembler().align(asmjit::AlignMode::kCode, bytes));
}

void Encoder::name_what_follows(const std::string& name, Image& image) {
  const auto here = static_cast<Size>(assembler().offset());
  if (!image.symbols.empty()) image.symbols.back().bytes = here - image.symbols.back().start;
  image.symbols.push_back({name, here, 0});
}

std::vector<Register> Encoder::saved_registers() const {
  std::vector<Register> saved;
  std::ranges::copy_if(convention_.preserved, std::back_inserter(saved),
                       [&](Register reg) { return (procedure_->used_registers >> reg & 1U) != 0; });
  return saved;
}

Size Encoder::start_of(Register region) const {
  if (region == region::outgoing_arguments) return 0;
  const Size spills = round_up(procedure_->outgoing_bytes, Caches::line_bytes);
  return region == region::vector_spills ? spills
                                         : spills + round_up(procedure_->spill_bytes, word_bytes);
}

Size Encoder::frame_bytes() const { return start_of(region::locals) + procedure_->local_bytes; }

}  // namespace volute::jit
