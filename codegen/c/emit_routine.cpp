#include "codegen/c/emit_routine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "codegen/c/emit_block.hpp"
#include "codegen/c/emit_tables.hpp"
#include "codegen/c/intrinsics.hpp"
#include "codegen/c/listing.hpp"
#include "codegen/c/loop_variable.hpp"
#include "codegen/c/writer.hpp"
#include "codegen/simd/frame.hpp"

namespace volute {
namespace {

/// The parameters and the body of one routine.
class RoutineEmitter {
 public:
  RoutineEmitter(const Code& code, const Routine& routine)
      : code_(code),
        routine_(routine),
        intrinsics_(code.target),
        one_trip_(stands_apart(routine, code)) {
    for (const Instruction& instruction : routine.body.instructions) {
      if (!accesses_memory(instruction.op)) continue;
      const auto [pointer, offset] = instruction.address;
      const Size start =
          pointer < 0 ? 0 : offset - modulo(offset, pitch_of(routine.pointers[pointer].argument));
      Size& lowest = starts_.try_emplace(pointer, start).first->second;
      lowest = std::min(lowest, start);
    }
  }

  [[nodiscard]] bool is_one_trip() const { return one_trip_; }

  /// Pruning may leave an argument unused, so each is declared only if the body needs it.
  [[nodiscard]] std::vector<int> used_arguments() const {
    std::set<int> used;
    for (const auto& [pointer, start] : starts_) {
      if (pointer >= 0) used.insert(routine_.pointers[pointer].argument);
    }
    return {used.begin(), used.end()};
  }

  /// Whether the argument's stride is given at run time, and some access depends on it.
  [[nodiscard]] bool uses_stride(int argument) const {
    const std::vector<Instruction>& body = routine_.body.instructions;
    return pitch_of(argument) > 1 &&
           std::any_of(body.begin(), body.end(), [&](const Instruction& instruction) {
             const auto [number, offset] = instruction.address;
             if (!accesses_memory(instruction.op) || number < 0) return false;
             const Pointer& pointer = routine_.pointers[number];
             return pointer.argument == argument &&
                    (pointer.column || !pointer.offset.is_constant() ||
                     offset >= pitch_of(argument));
           });
  }

  [[nodiscard]] std::string text(Builds builds) const {
    std::vector<std::string> parameters;
    for (const int argument : used_arguments()) {
      parameters.push_back(pointer_type(argument) + argument_name(argument));
      if (uses_stride(argument))
        parameters.push_back(fmt::format("ptrdiff_t {}s", argument_name(argument)));
    }
    for (const auto& [pointer, table] : routine_.scale_tables)
      parameters.push_back(
          fmt::format("const {} *scales{}", intrinsics_.real_type(), suffix_of(pointer)));
    if (routine_.index_table) parameters.emplace_back("const int32_t *indices");
    if (routine_.tile) parameters.push_back(fmt::format("ptrdiff_t n{}", *routine_.tile));
    if (one_trip_) {
      for (const Loop& loop : routine_.loops)
        parameters.push_back(fmt::format("ptrdiff_t n{}", loop.variable));
    } else if (routine_.partition) {
      parameters.emplace_back("ptrdiff_t first, ptrdiff_t last");
    }
    CWriter writer;
    writer.open("({})", fmt::join(parameters, ", "));
    const bool listed = builds == Builds::All && needs_listing(routine_, code_.target);
    if (listed) writer.verbatim("#if VOLUTE_OPTIMISED\n");
    write_instructions(writer);
    if (listed) {
      writer.verbatim("#else\n");
      write_listing(writer);
      writer.verbatim("#endif\n");
    }
    writer.close();
    return writer.text();
  }

 private:
  void write_instructions(CWriter& writer) const {
    if (intrinsics_.pins() && needs_frame(routine_.body, code_.target))
      writer.line("VOLUTE_ALIGN_FRAME();");
    const std::vector<std::string> names = declare_constants(routine_.body, intrinsics_, writer);
    if (!routine_.loops.empty()) writer.line("VOLUTE_HAS_EFFECTS();");
    open_loops(writer);
    for (const auto& [number, start] : starts_) {
      if (number >= 0 && !routine_.pointers[number].column)
        writer.line("{}p{} = {};", pointer_type(routine_.pointers[number].argument), number,
                    start_of(number));
    }
    emit_instructions(
        routine_.body, names, intrinsics_,
        [&](const Address& address) { return memory_operand(address); }, writer);
    close_loops(writer);
  }

  void write_listing(CWriter& writer) const {
    // Where there are strides, an offset counts in pairs, each of which is one stride.
    std::map<int, int> numbers;
    std::vector<std::string> places{"NULL"}, strides{"2"};
    bool strided = false;
    for (const auto& [pointer, start] : starts_) {
      numbers[pointer] = static_cast<int>(places.size());
      places.push_back(start_of(pointer));
      const bool own = pointer >= 0 && uses_stride(routine_.pointers[pointer].argument);
      strides.push_back(own ? argument_name(routine_.pointers[pointer].argument) + 's' : "2");
      strided = strided || own;
    }
    const Listing listing = listing_of(routine_.body, code_.target, [&](const Address& address) {
      const Size offset = address.offset - starts_.at(address.pointer),
                 pitch = address.is_in_table()
                             ? 1
                             : pitch_of(routine_.pointers[address.pointer].argument);
      return Address{numbers.at(address.pointer),
                     pitch == 1 ? offset : offset / pitch * 2 + offset % pitch};
    });

    const std::string_view real = intrinsics_.real_type();
    std::vector<std::string> steps, data;
    for (const auto& step : listing.steps) steps.push_back(fmt::format("{}", fmt::join(step, ",")));
    for (const double value : listing.data) data.push_back(intrinsics_.literal(value));
    writer.array("static const ptrdiff_t steps[]", steps);
    if (!data.empty()) {
      writer.array(fmt::format("static const {} data[]", real), data);
      places.front() = "data";
    }
    writer.line("{} slots[{}*{}];", real, listing.slots, listing.lanes);
    open_loops(writer);
    writer.array(fmt::format("const {} *const places[]", real), places);
    if (strided) writer.array("const ptrdiff_t strides[]", strides);
    writer.line("volute_run_{}(steps, {}, places, {}, slots, {});", name_of(code_.target.precision),
                steps.size(), strided ? "strides" : "NULL", listing.lanes);
    close_loops(writer);
  }

  /// Inside them, the current rows of the tables have their names.
  void open_loops(CWriter& writer) const {
    if (routine_.tile && moves_pointer(*routine_.tile))
      writer.line("const ptrdiff_t i{0} = n{0};", *routine_.tile);
    for (const Loop& loop : routine_.loops) {
      if (one_trip_) {
        writer.line("{}", moves_pointer(loop.variable) ? declare_variable(loop)
                                                       : fmt::format("(void)n{};", loop.variable));
        continue;
      }
      const bool shared = routine_.partition && routine_.partition->variable == loop.variable;
      writer.open_loop(loop, moves_pointer(loop.variable), shared ? "first" : "0",
                       shared ? "last" : "");
    }
    for (const auto& [pointer, table] : routine_.scale_tables)
      writer.line("const {0} *w{1} = scales{1}{2};", intrinsics_.real_type(), suffix_of(pointer),
                  row_offset(code_.tables[table]));
    if (routine_.index_table)
      writer.line("const int32_t *at = indices{};",
                  row_offset(code_.tables[*routine_.index_table]));
  }

  void close_loops(CWriter& writer) const {
    if (!one_trip_) writer.close(static_cast<int>(routine_.loops.size()));
  }

  [[nodiscard]] std::string argument_name(int argument) const {
    const auto letter_of = [&](const Argument& each) {
      return each.written                                              ? "y"
             : code_.buffers[each.buffer].storage == Storage::Diagonal ? "d"
                                                                       : "x";
    };
    const std::string letter = letter_of(routine_.arguments[argument]);
    const auto alike =
        std::count_if(routine_.arguments.begin(), routine_.arguments.end(),
                      [&](const Argument& each) { return letter_of(each) == letter; });

    return alike == 1 ? letter : fmt::format("{}{}", letter, argument);
  }

  /// The offset that stands for a stride that is given at run time, and 1 if there is none.
  [[nodiscard]] Size pitch_of(int argument) const {
    const std::optional<ArrayMap>& map = code_.buffers[routine_.arguments[argument].buffer].map;
    return map && map->variable_stride ? map->columns.stride : 1;
  }

  /// An affine offset from a pointer's argument, plus its entry of the index table if it has one.
  [[nodiscard]] std::string offset_text(const Pointer& pointer, const Index& offset) const {
    const Size pitch = pitch_of(pointer.argument);
    const Division values = divide(offset, pitch);
    std::string text = to_string(values.quotient);
    if (pointer.column) {
      const Size factor = pointer.column_stride / pitch;
      text = fmt::format("{}{}at[{}]", text == "0" ? "" : text + " + ",
                         factor == 1 ? "" : fmt::format("(ptrdiff_t){}*", factor), *pointer.column);
    }
    if (pitch == 1) return text;
    if (text == "0") return to_string(values.remainder);
    return fmt::format("({})*{}s{}", text, argument_name(pointer.argument),
                       values.remainder == 0 ? "" : " + 1");
  }

  [[nodiscard]] std::string pointer_type(int argument) const {
    return fmt::format("{}{} *", routine_.arguments[argument].written ? "" : "const ",
                       intrinsics_.real_type());
  }

  /// What tells the names of one scale table from those of another.
  static std::string suffix_of(int pointer) {
    return pointer == Address::table(0) ? "" : std::to_string(-pointer);
  }

  [[nodiscard]] bool moves_pointer(Variable variable) const {
    return std::any_of(starts_.begin(), starts_.end(), [&](const auto& start) {
      return start.first >= 0 && routine_.pointers[start.first].offset.depends_on(variable);
    });
  }

  /// The lowest address that is reached through a pointer.
  [[nodiscard]] std::string start_of(int number) const {
    if (number < 0) return "w" + suffix_of(number);
    const Pointer& pointer = routine_.pointers[number];
    const std::string offset = offset_text(pointer, pointer.offset + starts_.at(number));
    return argument_name(pointer.argument) + (offset == "0" ? "" : " + (" + offset + ')');
  }

  /// A pointer and an offset from it.
  [[nodiscard]] MemoryOperand memory_operand(const Address& address) const {
    if (address.is_in_table())
      return {"w" + suffix_of(address.pointer), std::to_string(address.offset)};
    const Pointer& pointer = routine_.pointers[address.pointer];
    if (!pointer.column) {
      return {fmt::format("p{}", address.pointer),
              offset_text(pointer, address.offset - starts_.at(address.pointer)),
              pointer.for_spills};
    }
    return {argument_name(pointer.argument), offset_text(pointer, pointer.offset + address.offset)};
  }

  const Code& code_;
  const Routine& routine_;
  Intrinsics intrinsics_;
  bool one_trip_;
  /// The lowest offset from each pointer in use. The C pointer starts there, inside its array.
  std::map<int, Size> starts_;
};

}  // namespace

RoutineText routine_text(const Code& code, const Routine& routine, Builds builds) {
  const RoutineEmitter emitter(code, routine);
  RoutineText text{emitter.text(builds), {}, emitter.is_one_trip()};
  for (const int argument : emitter.used_arguments())
    text.arguments.push_back({routine.arguments[argument], emitter.uses_stride(argument)});
  return text;
}

}  // namespace volute
