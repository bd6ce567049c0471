#include "codegen/cuda/device_functions.hpp"

#include <array>

#include "codegen/c/emit_block.hpp"

namespace volute {
namespace {

struct HelperSource {
  std::string_view name;
  /// {0} is its name, {1} the type of a real, and {2} the suffix of that type's functions.
  std::string_view text;
};

/// In the order of Helper.
constexpr std::array helper_sources{
    HelperSource{"load", R"(template <bool Aligned>
static __device__ __forceinline__ void {0}(const {1} *p, {1} &a, {1} &b) {{
  const {1}2 pair = Aligned ? *(const {1}2 *)p : make_{1}2(p[0], p[1]);
  a = pair.x;
  b = pair.y;
}}

)"},
    HelperSource{"store", R"(template <bool Aligned>
static __device__ __forceinline__ void {0}({1} *p, {1} a, {1} b) {{
  if (Aligned) {{
    *({1}2 *)p = make_{1}2(a, b);
  }} else {{
    p[0] = a;
    p[1] = b;
  }}
}}

)"},
    HelperSource{"root", R"(/* exp(2 pi i e/n). The angle is reduced to half a turn in integers. */
template <class Int>
static __device__ __forceinline__ {1}2 {0}(Int e, Int n) {{
  {1}2 z;
  e %= n;
  e -= e > n / 2 ? n : e < -(n / 2) ? -n : 0;
  sincospi{2}(({1})e * ({1})(2.0 / (double)n), &z.y, &z.x);
  return z;
}}

)"},
    HelperSource{"times", R"(static __device__ __forceinline__ {1}2 {0}({1}2 a, {1}2 b) {{
  return make_{1}2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}}

)"}};

}  // namespace

std::string DeviceFunctions::helper(Helper kind) {
  const auto& [stem, text] = helper_sources.at(static_cast<std::size_t>(kind));
  std::string name = fmt::format("{}_{}", prefix_, stem);
  if (helpers_.insert(kind).second)
    definitions_.verbatim(fmt::format(fmt::runtime(text), name,
                                      Intrinsics(code_.target).real_type(),
                                      code_.target.precision == Precision::F32 ? "f" : ""));
  return name;
}

std::string DeviceFunctions::kernel(const Routine& routine) {
  const Intrinsics intrinsics(code_.target);
  const bool scaled = routine.roots || !routine.scale_tables.empty();
  CWriter writer;
  const std::string array = fmt::format("const {} *", intrinsics.real_type());
  writer.open("({}x, {}{}{} *y)", array, scaled ? array + "w, " : "",
              routine.reads_diagonals() ? array + "d, " : "", intrinsics.real_type());
  const auto operand_at = [](const Address& address) {
    return MemoryOperand{address.is_in_table()  ? "w"
                         : address.pointer == 0 ? "x"
                         : address.pointer == 1 ? "y"
                                                : "d",
                         std::to_string(address.offset)};
  };
  emit_instructions(routine.body, declare_constants(routine.body, intrinsics, writer), intrinsics,
                    operand_at, writer);
  writer.close();
  const auto [known, is_new] =
      kernels_.try_emplace(writer.text(), fmt::format("{}_kernel{}", prefix_, kernels_.size()));
  if (is_new) {
    definitions_.comment("One iteration of " + routine.label);
    definitions_.verbatim("static __device__ __forceinline__ void " + known->second + known->first +
                          '\n');
  }
  return known->second;
}

}  // namespace volute
