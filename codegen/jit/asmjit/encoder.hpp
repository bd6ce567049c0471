// Writes procedures as the instructions of one architecture, which asmjit encodes. Only this folder
// uses that library, and it is left out of a build without it.
#pragma once

#include <asmjit/core.h>

#include <memory>

#include "codegen/jit/selection.hpp"

namespace volute::jit {

/// Throws for one of asmjit's errors: std::bad_alloc, or std::logic_error for any other.
void require(asmjit::Error error);

class Encoder {
 public:
  virtual ~Encoder() = default;

  /// The procedures have real registers. Adds the symbols, and gives where each procedure starts.
  std::vector<Size> encode(const std::vector<Procedure>& procedures, Image& image);

 protected:
  /// The scratch register is one that is never given out.
  Encoder(const Convention& convention, Register scratch)
      : convention_(convention), scratch_(scratch) {}

  virtual asmjit::BaseAssembler& assembler() = 0;
  /// Makes the frame, and removes it to return with a result.
  virtual void enter() = 0;
  virtual void leave(const Operand& result) = 0;
  virtual void move(Register to, const Operand& from) = 0;
  /// Both give the register with the result.
  virtual Register call(const asmjit::Label& procedure) = 0;
  /// Calls the address that lies so far from the start of the code.
  virtual Register call_through(Size offset) = 0;
  virtual void address_in_image(Register to, Size offset) = 0;
  /// Any operation for which there is nothing above.
  virtual void encode_integer(const Operation& operation) = 0;
  virtual void encode_vector(const VectorOperation& operation, const Place& place) = 0;

  template <class... Operands>
  void emit(asmjit::InstId mnemonic, const Operands&... operands) {
    require(assembler().emit(mnemonic, operands...));
  }
  asmjit::Label new_label();

  [[nodiscard]] const Procedure& procedure() const { return *procedure_; }
  [[nodiscard]] const asmjit::Label& label(int number) const { return labels_[number]; }
  [[nodiscard]] const asmjit::Label& start_of_code() const { return start_of_code_; }
  /// Those that the procedure has to save.
  [[nodiscard]] std::vector<Register> saved_registers() const;
  [[nodiscard]] bool needs_frame() const { return needs_frame_; }
  /// From the stack pointer to the end of the locals, or to the start of a region below that.
  [[nodiscard]] Size frame_bytes() const;
  [[nodiscard]] Size start_of(Register region) const;

 private:
  void encode(const Operation& operation, Image& image);
  /// Makes all of the moves as if at once.
  void move_together(std::vector<std::pair<Register, Operand>> moves);
  /// Adds a line to the listing, if there is one.
  void remark(const std::string& text);
  void align(std::uint32_t bytes);
  void name_what_follows(const std::string& name, Image& image);

  const Convention& convention_;
  Register scratch_;
  const Procedure* procedure_ = nullptr;
  bool needs_frame_ = false;
  asmjit::Label start_of_code_;
  std::vector<asmjit::Label> labels_;
  /// Where each procedure so far starts.
  std::vector<asmjit::Label> entries_;
  std::vector<Size> starts_;
};

/// All that differs between architectures.
struct Backend {
  asmjit::Arch arch;
  /// The largest that a system may use.
  Size page_bytes;
  Convention convention;
  Selection::Select select;
  std::unique_ptr<Encoder> (*encoder)(asmjit::CodeHolder&, const Convention&, const Isa&);
};

Backend x86_64_backend();
Backend aarch64_backend();

Node select_for_x86_64(const Instruction& instruction, Selection& selection);
Node select_for_aarch64(const Instruction& instruction, Selection& selection);
/// Their parts for the instructions that convert.
Node convert_on_x86_64(const Instruction& access, Selection& selection);
Node convert_on_aarch64(const Instruction& access, Selection& selection);

}  // namespace volute::jit
