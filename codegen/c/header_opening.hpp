// The comment that opens a header, and says in words what its function does.
#pragma once

#include <string>
#include <string_view>

#include "codegen/ir/function.hpp"

namespace volute {

/// A label and its text, filled to the width of a line of the comment.
std::string fact(std::string_view label, const std::string& text);

std::string operations_in_words(const Code& code);

/// What is computed, the scaling, and the arrays.
std::string contract_facts(const Function& function);

/// What the files of any function start by saying.
struct Heading {
  std::string name;
  Formula formula;
  std::string command;
  bool has_source = true;
};

Heading heading_of(const Function& function);

/// The first lines of a source file, up to the one that includes its header.
std::string source_opening(const Heading& heading);

/// The comment, with these facts, and the start of the include guard.
std::string header_opening(const Heading& heading, const std::string& facts);

/// A line such as `#define NAME_IN_LEN 8` for each input, and one for the output.
std::string length_macros(const Function& function, std::string_view quantity,
                          Size (*of_array)(const ArrayMap&), bool commented = false);

/// What the types of its arrays need.
std::string includes_for(const Function& function);

}  // namespace volute
