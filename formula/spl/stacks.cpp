// Sums, block columns and block rows, which are all direct sums between copying and adding.
#include <fmt/format.h>

#include "formula/error.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/print.hpp"

namespace volute {

Shape stack_shape(spl::Stack::Kind kind, const Shape& a, const Shape& b, const Formula& a_name,
                  const Formula& b_name) {
  using enum spl::Stack::Kind;
  const auto refusal = [&](const std::string& of_a, const std::string& of_b, const char* hint) {
    return BadInput(fmt::format("cannot {}: {} {}, but {} {}", kind == Sum ? "add" : "stack",
                                brief(a_name), of_a, brief(b_name), of_b),
                    hint);
  };
  if (kind != Row && a.cols != b.cols)
    throw refusal(fmt::format("takes {} values", a.cols), fmt::format("takes {}", b.cols),
                  "the terms of a sum and the blocks of a VStack all take the same input");
  if (kind != Column && a.rows != b.rows)
    throw refusal(fmt::format("gives {} values", a.rows), fmt::format("gives {}", b.rows),
                  "the results of a sum's terms and of an HStack's blocks are added");
  if (!kinds_meet(a, b)) {
    const auto kinds = [](const Shape& each) {
      return fmt::format("maps {} to {} values", name_of(each.input), name_of(each.output));
    };
    throw refusal(kinds(a), kinds(b), "give all of them the same kinds of data");
  }
  Shape shape = sum_shape(a, b, a_name, b_name);
  if (kind != Row) shape.cols = a.cols;
  if (kind != Column) shape.rows = a.rows;
  return shape;
}

Formula stacked(spl::Stack::Kind kind, const std::vector<Formula>& blocks) {
  ensure(!blocks.empty(), "an operator has operands");
  Shape shape = blocks.front().shape();
  for (std::size_t i = 1; i < blocks.size(); ++i)
    shape = stack_shape(kind, shape, blocks[i].shape(), blocks[i - 1], blocks[i]);
  if (blocks.size() == 1) return blocks.front();
  Formula stack(spl::Stack{{blocks}, kind}, shape);
  as_direct_sum(stack);  // All blocks side by side have to keep to the limit too.
  return stack;
}

Formula as_direct_sum(const Formula& stack) {
  const auto& node = *stack.as<spl::Stack>();
  const Size count = count_of(node.operands);
  Formula blocks = direct_sum(node.operands);
  if (node.kind != spl::Stack::Kind::Row)
    blocks = blocks * tensor(ones(count, 1), identity(stack.cols()));
  if (node.kind != spl::Stack::Kind::Column)
    blocks = tensor(ones(1, count), identity(stack.rows())) * blocks;
  return blocks;
}

}  // namespace volute
