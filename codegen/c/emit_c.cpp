#include "codegen/c/emit_c.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "codegen/c/emit_calls.hpp"
#include "codegen/c/emit_dispatch.hpp"
#include "codegen/c/emit_header.hpp"
#include "codegen/c/emit_tables.hpp"
#include "codegen/c/header_opening.hpp"
#include "codegen/c/intrinsics.hpp"
#include "codegen/c/prelude.hpp"

namespace volute {
namespace {

// In each text, {0} is the name. The linkage of an entry point goes before it.

constexpr std::string_view no_init = R"(int {0}_init(void) {{ return 0; }}

)";

constexpr std::string_view init_once = R"(int {0}_init(void) {{
  static void *volatile done, *volatile lock;
  return volute_once(&done, &lock, {0}_fill_all);
}}

)";

// {1} is the number of slots. MSVC has no destructors, but in a DLL its atexit serves as one.
constexpr std::string_view scratch_slots =
    R"(/* Scratch is kept between calls, so that a call takes no fresh pages from the system. */
static void *volatile {0}_spare[{1}];

#if VOLUTE_HAS_SYSTEM
#if defined(__GNUC__) || defined(__clang__)
__attribute__((destructor))
#endif
static void {0}_release(void) {{
  for (int slot = 0; slot < {1}; ++slot) free(volute_put_aside(&{0}_spare[slot], NULL));
}}
#endif

static void *{0}_allocate(size_t bytes) {{
#if VOLUTE_HAS_SYSTEM && !defined(__GNUC__) && !defined(__clang__)
  static void *volatile registered;
  if (!VOLUTE_EXCHANGE(&registered, (void *)&registered)) atexit({0}_release);
#endif
  return malloc(bytes);
}}

)";

/// The functions that each variant has, and that the entry points call.
enum class Part { Work, Contiguous, Strided };

std::string_view name_of(Part part) {
  return part == Part::Work ? "work" : part == Part::Contiguous ? "contiguous" : "strided";
}

const Code* code_of(const Variant& variant, Part part) {
  if (part == Part::Work) return &variant.code;
  if (!variant.many) return nullptr;
  if (part == Part::Strided) return &variant.many->strided;
  return variant.many->contiguous ? &*variant.many->contiguous : nullptr;
}

class SourceEmitter {
 public:
  SourceEmitter(const Function& function, Definitions& definitions)
      : function_(function),
        definitions_(definitions),
        linkage_(linkage_of(function)),
        name_(function.name),
        threads_(function.code().target.threads),
        scratch_(function.scratch()),
        slots_(std::max<Size>(8, threads_)) {
    for (const Part part : {Part::Work, Part::Contiguous, Part::Strided}) {
      if (code_of(function.variants.front(), part) != nullptr) parts_.push_back(part);
    }
  }

  std::string text() {
    if (function_.computes_tables()) writer_.line("#include <math.h>\n");
    for (const Variant& variant : function_.variants) emit_variant(variant);
    if (dispatches()) emit_dispatch();
    if (function_.computes_tables()) emit_fill();
    writer_.verbatim(
        linkage_ +
        fmt::format(fmt::runtime(function_.computes_tables() ? init_once : no_init), name_));
    if (scratch_ == Scratch::Heap) writer_.verbatim(fmt::format(scratch_slots, name_, slots_));

    if (is_shorter_than_a_few_calls())
      writer_.verbatim("VOLUTE_FLATTEN\n" + target_attribute(function_.code()));
    open_entry(fmt::format("{}int {}({})", linkage_, name_, parameter_list(function_.code())));
    writer_.line("{}_work({}, work);", name_, argument_list(function_.code()));
    close_entry();
    if (function_.has_many()) emit_many();
    return writer_.take_text();
  }

 private:
  [[nodiscard]] bool dispatches() const { return function_.variants.size() > 1; }

  /// NAME then holds the code itself, and does not call NAME_work.
  [[nodiscard]] bool is_shorter_than_a_few_calls() const {
    constexpr Size most_instructions = 150;
    Size instructions = 0;
    for (const Routine& routine : function_.code().routines)
      instructions += routine.executions() * count_of(routine.body.instructions);
    return !dispatches() && scratch_ == Scratch::None && instructions <= most_instructions;
  }
  [[nodiscard]] std::string stem_of(const Variant& variant) const {
    return dispatches() ? fmt::format("{}_{}", name_, variant.code.target.isa->name) : name_;
  }

  /// That of the names of a part's routines and tables.
  [[nodiscard]] std::string prefix_of(const Variant& variant, Part part) const {
    return part == Part::Work ? stem_of(variant)
                              : fmt::format("{}_{}", stem_of(variant), name_of(part));
  }

  [[nodiscard]] std::string head_of(const std::string& stem, Part part) const {
    return fmt::format("{}void {}_{}", stem == name_ && part == Part::Work ? linkage_ : "static ",
                       stem, name_of(part));
  }

  /// An expression that fills the variant's tables, and is 0 on success.
  [[nodiscard]] std::string fill_of(const Variant& variant) const {
    std::vector<std::string> fills;
    for (const Part part : parts_) {
      if (code_of(variant, part)->computes_tables())
        fills.push_back(prefix_of(variant, part) + "_fill()");
    }
    return fills.empty() ? "0" : fmt::format("{}", fmt::join(fills, " || "));
  }

  void emit_variant(const Variant& variant) {
    const std::string condition = dispatches() ? condition_for(function_, variant) : "";
    if (!condition.empty()) writer_.line("#if {}", condition);
    const Builds builds = &variant == &function_.variants.front() ? Builds::All : Builds::Optimised;
    definitions_.set_condition(condition);
    writer_.verbatim(target_preamble(variant.code));
    for (const Part part : parts_) {
      if (part != Part::Work) {
        writer_.comment(fmt::format("For {}_many: one {} transform.", name_, name_of(part)));
        writer_.blank();
      }
      emit_transform(*code_of(variant, part), prefix_of(variant, part),
                     head_of(stem_of(variant), part), builds, definitions_, writer_);
    }
    if (!condition.empty()) writer_.line("#endif\n");
  }

  void emit_dispatch() {
    emit_detection(function_, writer_);
    for (const Part part : parts_) {
      const Code& code = *code_of(function_.variants.front(), part);
      const std::string arguments =
          argument_list(code) + (part == Part::Strided ? ", in_stride, out_stride" : "");
      writer_.open("{}({}, void *work)", head_of(name_, part), parameter_list(code));
      emit_choice(
          function_,
          [&](const Variant& variant) {
            return fmt::format("{}_{}({}, work)", stem_of(variant), name_of(part), arguments);
          },
          writer_);
      writer_.close();
      writer_.blank();
    }
  }

  void emit_fill() {
    writer_.open("static int {}_fill_all(void)", name_);
    if (dispatches()) {
      writer_.line("int status;");
      emit_choice(
          function_, [&](const Variant& variant) { return "status = " + fill_of(variant); },
          writer_);
    }
    writer_.line("return {};", dispatches() ? "status" : fill_of(function_.variants.front()));
    writer_.close();
    writer_.blank();
  }

  void emit_many() {
    const Code& code = function_.code();
    writer_.blank();
    if (threads_ == 1)
      return emit_transforms(linkage_ + "int " + many_declarator(function_, parameter_list(code)),
                             "0", "(ptrdiff_t)count");

    emit_transforms(fmt::format("static int {}_some({}, ptrdiff_t first, ptrdiff_t last,\n    {})",
                                name_, parameter_list(code), spacing_parameters),
                    "first", "last");
    writer_.blank();
    writer_.open("{}int {}", linkage_, many_declarator(function_, parameter_list(code)));
    writer_.line("const ptrdiff_t all = (ptrdiff_t)count, shares = all < {0} ? all : {0};",
                 threads_);
    writer_.line("ptrdiff_t share;");
    writer_.line("int failed = 0;");
    writer_.openmp(
        fmt::format("parallel for num_threads({}) schedule(static, 1) reduction(|: failed) \\\n"
                    "    if (shares > 1 && VOLUTE_HAS_THREADS())",
                    threads_));
    writer_.open("for (share = 0; share < shares; ++share)");
    writer_.line("failed |= {}_some({}, all * share / shares, all * (share + 1) / shares,", name_,
                 argument_list(code));
    writer_.line("    in_stride, in_dist, out_stride, out_dist);");
    writer_.close();
    writer_.line("return failed;");
    writer_.close();
  }

  /// A function that runs a range of the transforms of NAME_many in turn.
  void emit_transforms(const std::string& declaration, std::string_view first,
                       std::string_view last) {
    const Code& code = function_.code();
    const auto offset = [](const ArrayMap& map, std::string_view side) {
      return fmt::format(" + {}i*{}_dist", map.value_length() == 1 ? "" : "2*", side);
    };
    const std::string arguments =
        argument_list(code, offset(code.input(), "in"), offset(code.output(), "out"));
    open_entry(declaration);
    writer_.open("for (ptrdiff_t i = {}; i < {}; ++i)", first, last);
    writer_.line("if (in_stride == 1 && out_stride == 1)");
    writer_.line("  {}_{}({}, work);", name_, name_of(parts_.end()[-2]), arguments);
    writer_.line("else");
    writer_.line("  {}_strided({}, in_stride, out_stride, work);", name_, arguments);
    writer_.close();
    close_entry();
  }

  /// Between these two the tables are filled, and `work` is scratch.
  void open_entry(const std::string& declaration) {
    const std::string macro = macro_prefix(name_);
    writer_.open("{}", declaration);
    if (scratch_ == Scratch::Stack) {
      writer_.line("{0} work[{1}_WORK_BYTES / sizeof({0})];",
                   Intrinsics(function_.code().target).real_type(), macro);
    } else {
      writer_.line("void *work = NULL;");
    }
    if (function_.computes_tables()) writer_.line("if ({}_init() != 0) return 1;", name_);
    if (scratch_ != Scratch::Heap) return;
    writer_.line("for (int slot = 0; slot < {} && !work; ++slot)", slots_);
    writer_.line("  work = volute_put_aside(&{}_spare[slot], NULL);", name_);
    writer_.line("if (!work) work = {}_allocate({}_WORK_BYTES);", name_, macro);
    writer_.line("if (!work) return 1;");
  }

  void close_entry() {
    if (scratch_ == Scratch::Heap) {
      writer_.line("for (int slot = 0; slot < {} && work; ++slot)", slots_);
      writer_.line("  work = volute_put_aside(&{}_spare[slot], work);", name_);
      writer_.line("free(work);");
    }
    writer_.line("return 0;");
    writer_.close();
  }

  const Function& function_;
  Definitions& definitions_;
  std::string linkage_;
  const std::string& name_;
  Size threads_;
  Scratch scratch_;
  /// How many scratch buffers are kept between calls.
  Size slots_;
  std::vector<Part> parts_;
  CWriter writer_;
};

}  // namespace

std::string emit_code(const Function& function, Definitions& definitions) {
  return SourceEmitter(function, definitions).text();
}

Sources emit_c(const Function& function) {
  Definitions own;
  std::string code = with_prelude(emit_code(function, own));
  if (function.is_inline) return {function.name, emit_header(function, code)};
  return {function.name, emit_header(function, ""), source_opening(function) + std::move(code)};
}

}  // namespace volute
