// restricted POLICY COMMAND...: runs a command on a system with a policy for executable memory.
//
//   never    memory that a process has written cannot be made executable
//   apart    a process that asks for writable and executable memory at once is killed
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <string_view>

int main(int count, char** arguments) {
  if (count < 3) return 2;
  const bool never = std::string_view(arguments[1]) == "never";
  // The loader of shared libraries maps them as executable, and has no need of mprotect for that.
  const unsigned other_call = never ? SYS_mprotect : SYS_mmap,
                 access = never ? PROT_EXEC : PROT_EXEC | PROT_WRITE;
  std::array<sock_filter, 8> filter{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 1, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, other_call, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, access),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, access, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, never ? SECCOMP_RET_ERRNO | EACCES : SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{filter.size(), filter.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0)
    execvp(arguments[2], arguments + 2);
  std::perror("restricted");
  return 126;
}
