// The functions that a GPU's header declares. docs/cuda.md lists what they promise.

#include "codegen/ir/build.hpp"

namespace volute::ir {
namespace {

/// Each array of NAME_host starts at a multiple of so many reals on the device.
constexpr Size array_alignment = 32;

Expr device_copy(Operator direction, const Expr& to, const Expr& from, const Expr& length) {
  return operation(direction, {ScalarType::Int}, {to, from, length});
}

/// Copies the values of an output to the host, and leaves the gaps between them alone.
Statements fetch(const Expr& to, const Expr& from, const Expr& length, const ArrayMap& map) {
  if (map.span() * map.arrays() == map.reals() && map.distance() == map.span())
    return attempt(device_copy(Operator::CopyToHost, to, from, length));
  const Expr all = variable("all", to->type), at = variable("at", {ScalarType::Count});
  Statements body{{Store{to[at], all[at]}}};
  Expr place;
  std::vector<For> loops;
  std::vector<std::pair<Expr, Size>> dimensions{{batch(), map.distance()}};
  for (const auto& [extent, stride] : map.axes) dimensions.emplace_back(extent, stride);
  dimensions.emplace_back(map.value_length(), 1);
  for (const auto& [extent, stride] : dimensions) {
    if (extent.is(1)) continue;
    loops.push_back(
        {variable('i' + std::to_string(loops.size()), {ScalarType::Count}), 0, extent, {}});
    place = place + stride * loops.back().counter;
  }
  body.insert(body.begin(), {Let{at, place}});
  for (; !loops.empty(); loops.pop_back())
    body = {{For{loops.back().counter, 0, loops.back().last, body}}};
  return on_success({{Acquire{
      all, Pool::Heap, length,
      attempt(device_copy(Operator::CopyToHost, all, from, length)) + on_success(body)}}});
}

/// The steps of NAME_host. All arrays are parts of one allocation.
Statements through_device(const Code& code, const Callee& transform) {
  const ArrayMap &in = code.input(), &out = code.output();
  const auto count = [](const char* name) { return variable(name, {ScalarType::Count}); };
  const auto room_for = [](const Expr& length) {
    return (length + (array_alignment - 1)) / array_alignment * array_alignment;
  };
  const Expr in_length = count("in_length"), out_length = count("out_length"),
             in_room = count("in_room"), out_room = count("out_room");
  const bool in_place = code.program.in_place;
  Statements head{
      {Let{in_length, (batch() - 1) * in.distance() + in.span()}},
      {Let{out_length, (batch() - 1) * out.distance() + out.span()}},
      {Let{in_room, room_for(in_place ? select(less(in_length, out_length), out_length, in_length)
                                      : in_length)}},
      {Let{out_room, in_place ? in_room : room_for(out_length)}}};
  const Expr device = variable("device", pointer_to(code.target.precision));
  Statements before, after;
  std::vector<Expr> places;
  for (Size array = 0; array < in.arrays(); ++array)
    before +=
        attempt(device_copy(Operator::CopyToDevice, places.emplace_back(device + array * in_room),
                            array_of(code, Program::input, array), in_length));
  const Expr outputs = in_place ? 0 : in.arrays() * in_room;
  for (Size array = 0; array < out.arrays(); ++array)
    after += fetch(array_of(code, Program::output, array),
                   places.emplace_back(device + (outputs + array * out_room)), out_length, out);
  Expr end = outputs + out.arrays() * out_room;
  for (const BufferId id : code.diagonals()) {
    const Size length = code.program.buffers[id].length;
    before += attempt(device_copy(Operator::CopyToDevice, places.emplace_back(device + end),
                                  array_of(code, id, 0), length));
    end = end + round_up(length, array_alignment);
  }
  head.push_back(
      {Acquire{device, Pool::Device, end,
               before + attempt(transform(places + std::vector<Expr>{batch(), 0})) + after}});
  return head;
}

}  // namespace

Module gpu_module_of(const Function& function) {
  const Code& code = function.code();
  const std::string& name = function.name;
  Module module{name, {{code.target, name}}, {code.target, name}};
  const Tables tables = add_tables(code, module.variants.front());
  Statements launches = add_kernels(code, tables, module.variants.front());
  if (tables.fill) {
    module.fill = tables.fill->name;
    module.uploads = tables.uploads;
    launches = attempt(operation(Operator::PrepareTables, {ScalarType::Int})) + std::move(launches);
  }

  const std::vector<Expr> arrays = arrays_of(code);
  const Expr invalid({.op = Operator::Literal,
                      .type = {ScalarType::Int},
                      .name = "cudaErrorInvalidValue",
                      .integer = 1});
  const Expr is_empty = equal(batch(), 0), is_too_large = less(most_batch(code), batch());
  const auto add = [&](const std::string& ending, const std::vector<Expr>& more,
                       const std::vector<Expr>& needed, Statements body) {
    Expr is_wrong = is_too_large;
    for (const Expr& pointer : arrays + needed)
      is_wrong = either(is_wrong, operation(Operator::Not, {ScalarType::Bool}, {pointer}));
    return module.entry_points.add({name + ending, arrays + std::vector{batch()} + more,
                                    when(is_empty, {{Return{0}}}) +
                                        when(is_wrong, {{Return{invalid}}}) +
                                        with_status(std::move(body)),
                                    ScalarType::Int, Procedure::Role::EntryPoint});
  };
  const Size real = bytes_of(code.target.precision), length = code.program.work_length;
  const Expr work_length = length * batch() + (code.work_bytes() / real - length);
  module.entry_points.add(
      {name + "_work_bytes",
       {batch()},
       {{Return{select(either(is_empty, is_too_large), 0, work_length * real)}}},
       ScalarType::Count,
       Procedure::Role::EntryPoint});
  const Callee with_work =
      add("_work", {work(), stream()}, length > 0 ? std::vector{work()} : std::vector<Expr>{},
          place_scratch(code) + std::move(launches));
  const Expr own = length > 0 ? variable(work()->name, pointer_to(code.target.precision)) : 0;
  const Statements run = attempt(with_work(arrays + std::vector{batch(), own, stream()}));
  const Callee transform =
      add("", {stream()}, {},
          length > 0 ? Statements{{Acquire{own, Pool::Stream, work_length, run}}} : run);
  add("_host", {}, {}, through_device(code, transform));
  return module;
}

}  // namespace volute::ir
