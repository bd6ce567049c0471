#include "rewrite/fragments.hpp"

#include <fmt/format.h>

#include <utility>

#include "formula/print.hpp"

namespace volute {
namespace {

/// The ports for one column of a matrix of `rows` rows and `right` columns.
std::vector<Port> column_ports(Size rows, Size right, Domain domain) {
  const Size parts = parts_of(domain);
  std::vector<Port> ports;
  for (Size row = 0; row < rows; ++row) {
    for (Size part = 0; part < parts; ++part) {
      ports.emplace_back((Index::variable(0, right) + row * right) * parts + part);
    }
  }
  return ports;
}

Program one_stage(Size cols, Size rows, Size right, Domain input, Domain output, Stage stage) {
  Piece& piece = stage.pieces.front();
  if (right > 1) piece.loops = {{0, right}};
  piece.gather = column_ports(cols, right, input);
  piece.scatter = column_ports(rows, right, output);
  Program program;
  program.vectors = {{cols * right * parts_of(input), input},
                     {rows * right * parts_of(output), output}};
  program.steps.push_back({std::move(stage)});
  return program;
}

void shift(std::vector<Port>& ports, const Index& offset) {
  for (Port& port : ports) {
    if (port) *port += offset;
  }
}

/// A part of a vector.
struct Slice {
  VectorId vector;
  Size offset = 0;
};

/// The steps of `inner`, to run inside `outer` from one slice to another.
std::vector<Step> adopt(Program& outer, Program inner, Slice source, Slice target) {
  const auto first_new = static_cast<VectorId>(outer.vectors.size());
  outer.vectors.insert(outer.vectors.end(), inner.vectors.begin() + 2, inner.vectors.end());
  const auto place = [&](VectorId id) {
    return id == Program::input    ? source
           : id == Program::output ? target
                                   : Slice{first_new + id - 2};
  };
  for (Stage* stage : stages_of(inner.steps)) {
    const Slice from = place(stage->source), to = place(stage->target);
    stage->source = from.vector;
    stage->target = to.vector;
    for (Piece& piece : stage->pieces) {
      shift(piece.gather, from.offset);
      shift(piece.scatter, to.offset);
    }
  }
  return std::move(inner.steps);
}

/// Neighbouring stages between the same two vectors are pieces of one.
void append(std::vector<Step>& steps, std::vector<Step> more) {
  for (Step& step : more) {
    Stage* last = steps.empty() ? nullptr : std::get_if<Stage>(&steps.back().value);
    Stage* next = std::get_if<Stage>(&step.value);
    if (last != nullptr && next != nullptr && last->source == next->source &&
        last->target == next->target) {
      std::move(next->pieces.begin(), next->pieces.end(), std::back_inserter(last->pieces));
      if (!last->label.ends_with("...")) last->label += " (+) ...";
    } else {
      steps.push_back(std::move(step));
    }
  }
}

VectorId add_vector(Program& program, const Vector& vector) {
  program.vectors.push_back(vector);
  return static_cast<VectorId>(program.vectors.size()) - 1;
}

}  // namespace

std::string kernel_label(const Factor& factor) {
  return factor.right > 1 ? fmt::format("{} (x) I({})", factor.name, factor.right) : factor.name;
}

Program kernel_program(const Factor& factor) {
  const Formula& f = factor.formula;
  const Piece piece{.kernel = {Multiplication{f, factor.domain, factor.name}}};
  return one_stage(
      f.cols(), f.rows(), factor.right, factor.domain, factor.output_domain(),
      {Program::input, Program::output, {piece}, factor.choices, kernel_label(factor)});
}

Program copy_program(const Vector& vector, Choices choices) {
  const Size values = vector.length / parts_of(vector.domain);
  return one_stage(
      1, 1, values, vector.domain, vector.domain,
      {Program::input, Program::output, {Piece{}}, choices, fmt::format("I({})", values)});
}

Program in_sequence(std::vector<Program> programs) {
  Program whole;
  whole.vectors = {programs.front().vectors[Program::input],
                   programs.back().vectors[Program::output]};
  VectorId source = Program::input;
  for (Program& program : programs) {
    const VectorId target = &program == &programs.back()
                                ? Program::output
                                : add_vector(whole, program.vectors[Program::output]);
    append(whole.steps, adopt(whole, std::move(program), {source}, {target}));
    source = target;
  }
  return whole;
}

Program side_by_side(std::vector<Program> programs) {
  Program whole;
  whole.vectors = {{0, programs.front().vectors[Program::input].domain},
                   {0, programs.front().vectors[Program::output].domain}};
  for (Program& program : programs) {
    const Slice source{Program::input, whole.vectors[Program::input].length};
    const Slice target{Program::output, whole.vectors[Program::output].length};
    for (const VectorId id : {Program::input, Program::output}) {
      whole.vectors[id].length += program.vectors[id].length;
    }
    append(whole.steps, adopt(whole, std::move(program), source, target));
  }
  return whole;
}

Program repeated(Program program, Size count) {
  if (count == 1) return program;
  for (Stage* stage : stages_of(program.steps)) {
    stage->label = fmt::format("I({}) (x) {}", count, stage->label);
    for (Piece& piece : stage->pieces) {
      const Variable variable = piece.free_variable();
      piece.loops.insert(piece.loops.begin(), {variable, count});
      shift(piece.gather, Index::variable(variable, count) * program.vectors[stage->source].length);
      shift(piece.scatter,
            Index::variable(variable, count) * program.vectors[stage->target].length);
    }
  }
  for (Vector& vector : program.vectors) vector.length *= count;
  return program;
}

Program iterated(Program program, Size exponent, Choices choices) {
  const Vector vector = program.vectors[Program::input];
  const Program copy = copy_program(vector, choices);
  Program whole;
  whole.vectors = {vector, vector};
  const VectorId state = add_vector(whole, vector), result = add_vector(whole, vector);

  Nest loop{.count = exponent};
  append(loop.body, adopt(whole, std::move(program), {state}, {result}));
  append(loop.body, adopt(whole, copy, {result}, {state}));
  append(whole.steps, adopt(whole, copy, {Program::input}, {state}));
  whole.steps.push_back({std::move(loop)});
  append(whole.steps, adopt(whole, copy, {state}, {Program::output}));
  return whole;
}

}  // namespace volute
