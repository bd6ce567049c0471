// Generated code as WebAssembly, which Clang builds and Node runs. It needs no C library.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "codegen/c/emit_c.hpp"
#include "runtime/toolchain/process.hpp"
#include "runtime/verify/timing.hpp"

namespace volute {

struct WasmTools {
  /// Those that WASM_CC and NODE name, or else `clang` and `node`. Throws Unavailable unless they
  /// build and run a module.
  static WasmTools find();

  Command compiler;
  Command engine;
};

class WasmModule {
 public:
  /// The functions need different names. With `vectorises`, the compiler may also make vector code
  /// of scalar code.
  WasmModule(WasmTools tools, std::span<const Function> functions, bool vectorises);

  /// Calls NAME of that function on copies of these arrays, which it then copies back. Gives its
  /// status, or -1 if it trapped or wrote beside them.
  [[nodiscard]] int call(std::size_t function, const std::vector<void*>& pointers) const;

  /// NAME or NAME_work of a module's first function.
  struct Entry {
    const WasmModule* module;
    bool takes_scratch;
  };

  /// The seconds of one call of each, as race() gives them. All take the same arrays.
  static std::vector<double> race(const std::vector<Entry>& entries,
                                  const std::vector<void*>& pointers, const RaceLength& length);

 private:
  /// What a call needs: the bytes behind each pointer, and of scratch.
  struct Needs {
    std::vector<Size> parameter_bytes;
    Size work_bytes;
  };

  WasmTools tools_;
  std::string binary_;
  std::vector<Needs> needs_;
};

}  // namespace volute
