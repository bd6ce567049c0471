// Takes the place of the folder asmjit/ in a build without that library.
#include "codegen/jit/assemble.hpp"

namespace volute::jit {

bool has_assembler() { return false; }

Image assemble(const ir::Module& /*module*/, const AssemblyOptions& /*options*/) {
  throw Unavailable(
      "this Volute was built without asmjit, so it makes no machine code",
      "install that (on Debian or Ubuntu: apt install libasmjit-dev), and build again");
}

}  // namespace volute::jit
