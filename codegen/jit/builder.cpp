#include "codegen/jit/builder.hpp"

#include <algorithm>
#include <utility>

namespace volute::jit {
namespace {

bool is_scale(Size factor) { return factor == 1 || factor == 2 || factor == 4 || factor == 8; }

}  // namespace

Affine operator+(Affine a, const Affine& b) {
  a.constant += b.constant;
  for (const auto& [reg, factor] : b.terms) {
    if ((a.terms[reg] += factor) == 0) a.terms.erase(reg);
  }
  return a;
}

Affine operator*(Affine a, Size factor) {
  if (factor == 0) return {};
  a.constant *= factor;
  for (auto& term : a.terms) term.second *= factor;
  return a;
}

Builder::Builder(std::string name, const Convention& convention)
    : convention_(convention), procedure_{{std::move(name)}} {}

Procedure Builder::finish(const Affine& result) {
  emit({.opcode = Opcode::Return, .operands = {operand(result)}});
  procedure_.operations = std::move(levels_.front().operations);
  return std::move(procedure_);
}

std::vector<Affine> Builder::enter(std::size_t count) {
  std::vector<Affine> arguments;
  Operation entry{Opcode::Enter};
  while (arguments.size() < std::min(count, convention_.arguments.size()))
    arguments.push_back(Affine::of(entry.operands.emplace_back(Operand{new_register(0)}).reg));
  emit(std::move(entry));
  for (Size offset = 0; arguments.size() < count; offset += word_bytes)
    arguments.push_back(Affine::of(define({.opcode = Opcode::Load,
                                           .place = {region::incoming_arguments, offset},
                                           .number = word_bytes})));
  return arguments;
}

Affine Builder::call(Opcode opcode, int number, const std::vector<Affine>& arguments) {
  const std::size_t in_registers = std::min(arguments.size(), convention_.arguments.size());
  for (std::size_t i = in_registers; i < arguments.size(); ++i) {
    const Size offset = static_cast<Size>(i - in_registers) * word_bytes;
    emit({.opcode = Opcode::Store,
          .operands = {{in_register(arguments[i])}},
          .place = {region::outgoing_arguments, offset},
          .number = word_bytes});
    procedure_.outgoing_bytes = std::max(procedure_.outgoing_bytes, offset + word_bytes);
  }
  Operation call{.opcode = opcode, .number = number};
  for (std::size_t i = 0; i < in_registers; ++i) call.operands.push_back(operand(arguments[i]));
  return Affine::of(define(std::move(call)));
}

void Builder::emit_at(int depth, Operation operation) {
  levels_[depth].operations.push_back(std::move(operation));
}

Register Builder::new_register(int depth) {
  depths_.push_back(depth);
  return procedure_.registers++;
}

Register Builder::define_at(int depth, Operation operation) {
  const Register result = operation.result = new_register(depth);
  emit_at(depth, std::move(operation));
  return result;
}

int Builder::depth_of(const Affine& form) const {
  int deepest = 0;
  for (const auto& [reg, factor] : form.terms)
    deepest = std::max(deepest, reg < 0 ? 0 : depths_[reg]);
  return deepest;
}

Affine Builder::local_part(const Affine& form, int depth) const {
  Affine local;
  for (const auto& [reg, factor] : form.terms) {
    if (depth == 0 || (reg >= 0 && depths_[reg] == depth && reg != levels_[depth].counter))
      local.terms.emplace(reg, factor);
  }
  return local;
}

Operand Builder::operand(const Affine& form) {
  return form.is_constant() ? Operand{.value = form.constant} : Operand{in_register(form)};
}

Affine Builder::settled(const Affine& form) {
  if (form.terms.size() < 2 || local_part(form, depth()).is_constant()) return form;
  return Affine::of(in_register({0, form.terms}), form.constant);
}

Place Builder::place_at(int depth, const Affine& address) {
  const Affine local = local_part(address, depth);
  if (local.is_constant()) return {depth > 0 ? running(address, depth) : compute(address, depth)};

  Place place{.offset = address.constant};
  if (const Affine outer{0, (address + local * -1).terms}; !outer.is_constant())
    place.base = running(outer, depth);
  // A region has the lowest number, so it comes first.
  for (const auto& [reg, factor] : local.terms) {
    if (region::is_in_image(reg)) {
      place.base = define_at(
          depth, {.opcode = Opcode::AddressOf, .place = {reg, std::exchange(place.offset, 0)}});
      continue;
    }
    const bool fits = place.base == no_register ? factor == 1 : is_scale(factor);
    const Register term = fits ? reg
                               : define_at(depth, {.opcode = Opcode::Multiply,
                                                   .operands = {{reg}, {.value = factor}}});
    if (place.base == no_register) {
      place.base = term;
      continue;
    }
    if (place.index != no_register)
      place.base = define_at(
          depth, {.opcode = Opcode::AddressOf, .place = {place.base, 0, place.index, place.scale}});
    place.index = term;
    place.scale = fits ? static_cast<int>(factor) : 1;
  }
  return place;
}

Register Builder::compute(const Affine& form, int depth) {
  if (form.is_constant())
    return define_at(depth, {.opcode = Opcode::Move, .operands = {{.value = form.constant}}});
  const Place place = place_at(depth, form);
  if (place.base >= 0 && place.index == no_register && place.offset == 0) return place.base;
  return define_at(depth, {.opcode = Opcode::AddressOf, .place = place});
}

Register Builder::running(const Affine& form, int depth) {
  Level& loop = levels_[depth];
  if (form == Affine::of(loop.counter)) return loop.counter;
  if (const auto known = loop.running.find(form); known != loop.running.end()) return known->second;
  Affine start = form;
  const auto with_counter = start.terms.extract(loop.counter);
  if (!with_counter) return loop.running[form] = compute(start, depth - 1);

  const Size step = with_counter.mapped();
  const Register initial = compute(start + loop.first * step, depth - 1), reg = new_register(depth);
  emit_at(depth - 1, {Opcode::Move, reg, {{initial}}});
  loop.advances.push_back({.opcode = Opcode::AddressOf, .result = reg, .place = {reg, step}});
  return loop.running[form] = reg;
}

void Builder::jump_if(Condition condition, const Affine& a, const Affine& b, int label) {
  emit({.opcode = Opcode::JumpIf,
        .operands = {{in_register(a)}, operand(b)},
        .number = label,
        .condition = condition});
}

Affine Builder::open_loop(const Affine& first, const Affine& last) {
  const Register counter = new_register(depth() + 1);
  Level loop{.counter = counter, .first = settled(first), .last = settled(last)};
  levels_.back().has_loops = true;
  levels_.push_back(std::move(loop));
  return Affine::of(counter);
}

void Builder::close_loop() {
  Level loop = std::move(levels_.back());
  levels_.pop_back();
  const int top = new_label(), end = new_label();
  const Operation test{
      .opcode = Opcode::JumpIf, .operands = {{loop.counter}, operand(loop.last)}, .number = top};
  emit({Opcode::Move, loop.counter, {operand(loop.first)}});
  if (const Affine trips = loop.last + loop.first * -1; !trips.is_constant() || trips.constant <= 0)
    emit({Opcode::JumpIf, no_register, test.operands, {}, end, Condition::NotLess});
  emit({.opcode = loop.has_loops ? Opcode::Label : Opcode::LoopLabel, .number = top});
  std::ranges::move(loop.operations, std::back_inserter(levels_.back().operations));
  std::ranges::move(loop.advances, std::back_inserter(levels_.back().operations));
  emit({.opcode = Opcode::AddressOf, .result = loop.counter, .place = {loop.counter, 1}});
  emit(test);
  emit({.opcode = Opcode::Label, .number = end});
}

}  // namespace volute::jit
