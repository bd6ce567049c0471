// MKL runs its fast code only where the processor is Intel's, and a figure against its other code
// would mean nothing. It asks through these functions, and the program's own come before those of a
// library. So `volute` exports them, and libvolute leaves its callers' MKL alone.

namespace {

int is_intel() { return 1; }

using Question = int (*)();

}  // namespace

extern "C" {

// Up to MKL 2024.
[[gnu::visibility("default")]] int mkl_serv_intel_cpu() { return is_intel(); }
[[gnu::visibility("default")]] int mkl_serv_intel_cpu_true() { return is_intel(); }

// From MKL 2025 on.
[[gnu::visibility("default")]] Question mkl_serv_get_cpu() { return is_intel; }
[[gnu::visibility("default")]] Question mkl_serv_get_cpu_true() { return is_intel; }
}
