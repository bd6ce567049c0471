#include "rewrite/lower/caller_arrays.hpp"

#include <utility>

#include "formula/error.hpp"
#include "rewrite/lower/fragments.hpp"
#include "rewrite/lower/merge.hpp"
#include "rewrite/schedule/in_place.hpp"

namespace volute {
namespace {

/// The program with one more stage on a side, which copies to or from the caller's arrays.
Program with_copy(Program program, Side side, const Arrays& arrays) {
  const bool first = side == Side::Gather;
  Program copy = copy_program(program.buffers[first ? Program::input : Program::output], {});
  ensure(merge_arrays(copy, side, first ? arrays.in : arrays.out, arrays.interleaves_batch()),
         "a copy takes any layout");
  return first ? in_sequence({std::move(copy), std::move(program)})
               : in_sequence({std::move(program), std::move(copy)});
}

}  // namespace

Program in_arrays(Program program, const Arrays& arrays, Copies copies) {
  const bool interleaved = arrays.interleaves_batch();
  if (copies.in || !merge_arrays(program, Side::Gather, arrays.in, interleaved))
    program = with_copy(std::move(program), Side::Gather, arrays);
  Program direct = program;
  const bool merged = !copies.out && merge_arrays(direct, Side::Scatter, arrays.out, interleaved);
  program = merged && (!arrays.in_place || reads_before_it_writes(direct))
                ? std::move(direct)
                : with_copy(std::move(program), Side::Scatter, arrays);
  program.in_place = arrays.in_place;
  return program;
}

}  // namespace volute
