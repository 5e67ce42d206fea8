// A Linux board: firmware as a process, with its console on standard input and output.
#include "platforms/port/port.h"

#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <utility>

#include "platforms/linux/waiting.h"

namespace hh {
namespace {

alignas(std::uint64_t) std::array<std::uint8_t, HH_ARENA_BYTES> arena;
int console_in = STDIN_FILENO;
int console_out = STDOUT_FILENO;

int FindBuildId(dl_phdr_info* program, std::size_t /*size*/, void* result) {
  for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* at = reinterpret_cast<const std::uint8_t*>(program->dlpi_addr + segment.p_vaddr);
    for (const std::uint8_t* const end = at + segment.p_memsz; at < end;) {
      const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(at);
      at += sizeof(*note) + (note->n_namesz + 3) / 4 * 4UL;
      if (note->n_type == NT_GNU_BUILD_ID) *static_cast<Bytes*>(result) = {at, note->n_descsz};
      at += (note->n_descsz + 3) / 4 * 4UL;
    }
  }
  return 1;  // The program itself comes first.
}

#ifndef HH_HOSTED
// The firmware is linked at low addresses, so they fit in the 32 bits of a crash report.
void OnFault(int signal, siginfo_t* /*info*/, void* context) {
  const auto& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#ifdef __arm__
  firmware::OnFault(signal, registers.arm_pc, registers.arm_lr);
#elif defined(__powerpc__)
  firmware::OnFault(signal, registers.regs->nip, registers.regs->link);
#else
  firmware::OnFault(signal, registers.gregs[REG_RIP], 0);
#endif
  _exit(1);
}
#endif

}  // namespace

std::uint8_t port::Receive() {
  static std::array<std::uint8_t, 256> buffer;
  static Bytes unread;
  while (unread.empty()) {
    const ssize_t count = read(console_in, buffer.data(), buffer.size());
    if (count <= 0) _exit(0);  // The host has hung up.
    unread = Bytes(buffer).first(count);
  }
  const std::uint8_t byte = unread.front();
  unread = unread.subspan(1);
  return byte;
}

void port::Send(Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(console_out, bytes.data(), bytes.size());
    if (count < 0) _exit(3);
    bytes = bytes.subspan(count);
  }
}

std::uint32_t port::Microseconds() { return waiting::Microseconds(); }
bool port::Doze(std::uint32_t microseconds) { return waiting::Doze(microseconds); }

// Moves the link to private descriptors. The program's standard input then reads as empty, and its
// standard output goes to standard error. A forked child loses the link's descriptors, so it exits
// as soon as it tries to use the link.
void port::ReserveConsole() {
  constexpr int kLowestOwnDescriptor = 200;
  console_in = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, kLowestOwnDescriptor);
  console_out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, kLowestOwnDescriptor);
  close(STDIN_FILENO);
  open("/dev/null", O_RDONLY);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  pthread_atfork(nullptr, nullptr, [] {
    close(std::exchange(console_in, -1));
    close(std::exchange(console_out, -1));
  });
}

std::size_t port::Window() { return HH_LINK_WINDOW; }
std::span<std::uint8_t> port::Arena() { return arena; }

Bytes port::BuildId() {
  Bytes build_id;
  dl_iterate_phdr(FindBuildId, &build_id);
  return build_id;
}

}  // namespace hh

// A GoogleTest program, which is built with HH_HOSTED, has its own `main`.
#ifndef HH_HOSTED
int main() {
  struct sigaction action = {};
  action.sa_sigaction = hh::OnFault;
  action.sa_flags = SA_SIGINFO | SA_RESETHAND;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) {
    sigaction(signal, &action, nullptr);
  }
  return hh::firmware::Main();
}
#endif
