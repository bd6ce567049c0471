// The vector types of GCC and Clang. Arithmetic on fewer lanes than a vector has is done on all.
#include <array>

#include "codegen/c/spellings/syntax.hpp"

namespace volute::spelling {
namespace {

constexpr std::array generic_rows{
    Row{Op::Load, "VOLUTE_VECTOR(volute_f$v, $m)", Width::OneLane},
    Row{Op::Load, "VOLUTE_VECTOR(volute_f$v, $m, ($p)[1])", Width::HalfBlock},
    Row{Op::Load, "*(const volute_stored_f$v *)($p)"},
    Row{.op = Op::Broadcast,
        .pattern = "VOLUTE_VECTOR(volute_f$v, $m, $m)",
        .precision = Precision::F64},
    Row{Op::Broadcast, "VOLUTE_VECTOR(volute_f$v, $m, $m, $m, $m)"},
    Row{Op::Prefetch, prefetch_pattern},
    Row{Op::Store, "$m = $a[0]", Width::OneLane},
    Row{Op::Store, "$m = $a[0], ($p)[1] = $a[1]", Width::HalfBlock},
    Row{Op::Store, "*(volute_stored_f$v *)($p) = $a"},
    // A compiler fuses a product and a sum in one expression, unless it is told not to.
    Row{Op::MultiplyAdd, "$a * $b + $c"},
    Row{Op::NegatedMultiplyAdd, "$c - $a * $b"},
    Row{.op = Op::SquareRoot,
        .pattern = "VOLUTE_VECTOR(volute_f$v, volute_sqrt_f64($a[0]), volute_sqrt_f64($a[1]))",
        .precision = Precision::F64},
    Row{Op::SquareRoot,
        "VOLUTE_VECTOR(volute_f$v, volute_sqrt_f32($a[0]), volute_sqrt_f32($a[1]), "
        "volute_sqrt_f32($a[2]), volute_sqrt_f32($a[3]))"},
    Row{Op::Add, "$a + $b"},
    Row{Op::Subtract, "$a - $b"},
    Row{Op::Multiply, "$a * $b"},
    Row{Op::Negate, "-$a"},
    Row{Op::Divide, "$a / $b"},
    Row{Op::Minimum, "VOLUTE_SELECT($v, $a < $b, $a, $b)"},
    Row{Op::Maximum, "VOLUTE_SELECT($v, $a > $b, $a, $b)"},
    Row{Op::And, "(volute_f$v)((volute_u$v)$a & (volute_u$v)$b)"},
    Row{Op::AndNot, "(volute_f$v)(~(volute_u$v)$a & (volute_u$v)$b)"},
    Row{Op::Or, "(volute_f$v)((volute_u$v)$a | (volute_u$v)$b)"},
    Row{Op::Xor, "(volute_f$v)((volute_u$v)$a ^ (volute_u$v)$b)"},
    Row{Op::ShiftLeft, "(volute_f$v)((volute_u$v)$a << $i)"},
    Row{Op::ShiftRight, "(volute_f$v)((volute_u$v)$a >> $i)"},
    Row{Op::Less, "(volute_f$v)($a < $b)"},
    Row{Op::Equal, "(volute_f$v)($a == $b)"},
    Row{Op::Select, "VOLUTE_SELECT($v, $a, $b, $c)"},
    Row{Op::Shuffle, "VOLUTE_SHUFFLE(volute_u$v, $a, $b, $M)"},
    Row{Op::Permute, "VOLUTE_SHUFFLE(volute_u$v, $a, $b, $n)"},
};

}  // namespace

constexpr Syntax generic{"volute_f$v", "", "VOLUTE_VECTOR(volute_f$v, $a)", generic_rows};

}  // namespace volute::spelling
