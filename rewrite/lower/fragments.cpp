#include "rewrite/lower/fragments.hpp"

#include <fmt/format.h>

#include <utility>

#include "formula/text/print.hpp"

namespace volute {
namespace {

/// The accesses for one column of a matrix of `rows` rows and `right` columns.
std::vector<Access> column_accesses(Size rows, Size right, Domain domain) {
  const Size parts = parts_of(domain);
  std::vector<Access> accesses;
  for (Size row = 0; row < rows; ++row) {
    for (Size part = 0; part < parts; ++part) {
      accesses.emplace_back((Index::variable(0, right) + row * right) * parts + part);
    }
  }
  return accesses;
}

Program one_stage(Size cols, Size rows, Size right, Domain input, Domain output, Stage stage) {
  LoopNest& nest = stage.nests.front();
  if (right > 1) nest.loops = {{0, right}};
  nest.gather = column_accesses(cols, right, input);
  nest.scatter = column_accesses(rows, right, output);
  Program program;
  program.buffers = {{cols * right * parts_of(input), input},
                     {rows * right * parts_of(output), output}};
  program.steps.push_back({std::move(stage)});
  return program;
}

void shift(std::vector<Access>& accesses, const Index& offset) {
  for (Access& access : accesses) {
    if (access) *access += offset;
  }
}

/// A part of a buffer.
struct Slice {
  BufferId buffer;
  Size offset = 0;
};

/// The steps of `inner`, to run inside `outer` from one slice to another.
std::vector<Step> adopt(Program& outer, Program inner, Slice source, Slice target) {
  const auto first_new = static_cast<BufferId>(outer.buffers.size());
  outer.buffers.insert(outer.buffers.end(), inner.buffers.begin() + 2, inner.buffers.end());
  const auto place = [&](BufferId id) {
    return id == Program::input    ? source
           : id == Program::output ? target
                                   : Slice{first_new + id - 2};
  };
  for (Stage* stage : stages_of(inner.steps)) {
    const Slice from = place(stage->source), to = place(stage->target);
    stage->source = from.buffer;
    stage->target = to.buffer;
    for (LoopNest& nest : stage->nests) {
      shift(nest.gather, from.offset);
      shift(nest.scatter, to.offset);
    }
  }
  return std::move(inner.steps);
}

/// Neighbouring stages between the same two buffers become the loop nests of one stage.
void append(std::vector<Step>& steps, std::vector<Step> more) {
  for (Step& step : more) {
    Stage* last = steps.empty() ? nullptr : std::get_if<Stage>(&steps.back().value);
    Stage* next = std::get_if<Stage>(&step.value);
    if (last != nullptr && next != nullptr && last->source == next->source &&
        last->target == next->target) {
      std::ranges::move(next->nests, std::back_inserter(last->nests));
      if (!last->label.ends_with("...")) last->label += " (+) ...";
    } else {
      steps.push_back(std::move(step));
    }
  }
}

BufferId add_buffer(Program& program, const Buffer& buffer) {
  program.buffers.push_back(buffer);
  return static_cast<BufferId>(program.buffers.size()) - 1;
}

}  // namespace

Program codelet_program(const Factor& factor) {
  const Formula& f = factor.formula;
  const std::string label =
      factor.right > 1 ? fmt::format("{} (x) I({})", factor.name, factor.right) : factor.name;
  const LoopNest nest{.body = {Codelet{f, factor.domain, factor.name}}};
  return one_stage(f.cols(), f.rows(), factor.right, factor.domain, factor.output_domain(),
                   {Program::input, Program::output, {nest}, factor.schedule, label});
}

Program copy_program(const Buffer& buffer, Schedule schedule) {
  const Size values = buffer.length / parts_of(buffer.domain);
  return one_stage(
      1, 1, values, buffer.domain, buffer.domain,
      {Program::input, Program::output, {LoopNest{}}, schedule, fmt::format("I({})", values)});
}

Program in_sequence(std::vector<Program> programs) {
  Program whole;
  whole.buffers = {programs.front().buffers[Program::input],
                   programs.back().buffers[Program::output]};
  BufferId source = Program::input;
  for (Program& program : programs) {
    const BufferId target = &program == &programs.back()
                                ? Program::output
                                : add_buffer(whole, program.buffers[Program::output]);
    append(whole.steps, adopt(whole, std::move(program), {source}, {target}));
    source = target;
  }
  return whole;
}

Program side_by_side(std::vector<Program> programs) {
  Program whole;
  whole.buffers = {{0, programs.front().buffers[Program::input].domain},
                   {0, programs.front().buffers[Program::output].domain}};
  for (Program& program : programs) {
    const Slice source{Program::input, whole.buffers[Program::input].length};
    const Slice target{Program::output, whole.buffers[Program::output].length};
    for (const BufferId id : {Program::input, Program::output}) {
      whole.buffers[id].length += program.buffers[id].length;
    }
    append(whole.steps, adopt(whole, std::move(program), source, target));
  }
  return whole;
}

Program repeated(Program program, Size count) {
  if (count == 1) return program;
  for (Stage* stage : stages_of(program.steps)) {
    stage->label = fmt::format("I({}) (x) {}", count, stage->label);
    for (LoopNest& nest : stage->nests) {
      const Variable variable = nest.free_variable();
      nest.loops.insert(nest.loops.begin(), {variable, count});
      shift(nest.gather, Index::variable(variable, count) * program.buffers[stage->source].length);
      shift(nest.scatter, Index::variable(variable, count) * program.buffers[stage->target].length);
    }
  }
  for (Buffer& buffer : program.buffers) buffer.length *= count;
  return program;
}

Program abreast(Program program, Size count) {
  if (count == 1) return program;
  for (Stage* stage : stages_of(program.steps)) {
    stage->label = fmt::format("{} (x) I({})", stage->label, count);
    for (LoopNest& nest : stage->nests) {
      const Index column = Index::variable(nest.free_variable(), count);
      nest.loops.push_back({nest.free_variable(), count});
      for (const auto& [accesses, id] :
           {std::pair(&nest.gather, stage->source), std::pair(&nest.scatter, stage->target)}) {
        const Size parts = parts_of(program.buffers[id].domain);
        for (Access& access : *accesses) {
          if (!access) continue;
          const Division value = divide(*access, parts);
          access = (value.quotient * count + column) * parts + value.remainder;
        }
      }
    }
  }
  for (Buffer& buffer : program.buffers) buffer.length *= count;
  return program;
}

Program iterated(Program program, Size exponent, Schedule schedule) {
  const Buffer buffer = program.buffers[Program::input];
  const Program copy = copy_program(buffer, schedule);
  Program whole;
  whole.buffers = {buffer, buffer};
  const BufferId state = add_buffer(whole, buffer), result = add_buffer(whole, buffer);

  OuterLoop loop{{.extent = exponent}};
  append(loop.body, adopt(whole, std::move(program), {state}, {result}));
  append(loop.body, adopt(whole, copy, {result}, {state}));
  append(whole.steps, adopt(whole, copy, {Program::input}, {state}));
  whole.steps.emplace_back().value = std::move(loop);
  append(whole.steps, adopt(whole, copy, {state}, {Program::output}));
  return whole;
}

}  // namespace volute
