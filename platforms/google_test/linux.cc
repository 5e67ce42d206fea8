// Runs a GoogleTest program on Linux. Before any static constructor runs, the process becomes a
// supervisor, which owns the link and forks for each run. The child continues as the ordinary test
// program. The supervisor can therefore report the result even if the child crashes or hangs.
#include <execinfo.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <span>

#include "platforms/google_test/events.h"
#include "platforms/google_test/server.h"
#include "platforms/port/port.h"

namespace hh::google_test {
namespace {

// Sent to a program that has run out of time, so that it reports a backtrace and ends.
constexpr int kStopSignal = SIGXCPU;
constexpr std::uint32_t kMicrosecondsToStop = 1000000;
constexpr int kPollMilliseconds = 20;
constexpr int kLowestOwnDescriptor = 200;

constinit Server server;

// These are set only in the child, which runs the test program.
pid_t program_id = 0;
int events_out = -1;
std::uintptr_t stack_top = 0;
std::uintptr_t stack_limit = 0;

[[noreturn]] void ExitWithError(const char* call) {
  std::perror(call);
  _exit(3);
}

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) ExitWithError("pipe2");
    in = ends[0];
    out = ends[1];
    fcntl(in, F_SETFL, O_NONBLOCK);
  }

  int in;
  int out;
};

void WriteEvents(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(events_out, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return;
    if (count > 0) bytes.remove_prefix(count);
  }
}

void EmitAddress(std::uintptr_t address) { Emit(Event::kAddress, {Decimal(address)}); }

// On ARM and PowerPC, the unwinder does not get past a signal's frame in a static program.
void EmitBacktrace(const ucontext_t& context) {
  const auto& registers = context.uc_mcontext;
#ifdef __arm__
  EmitAddress(registers.arm_pc);
  EmitAddress(registers.arm_lr - 4);
#elif defined(__powerpc__)
  EmitAddress(registers.regs->nip);
  EmitAddress(registers.regs->link - 4);
#else
  std::array<void*, 20> frames{};
  const auto end = frames.begin() + backtrace(frames.data(), frames.size());
  const auto pc = static_cast<std::uintptr_t>(registers.gregs[REG_RIP]);
  EmitAddress(pc);
  bool is_past_handler = false;
  for (void* const frame : std::span(frames.begin(), end)) {
    if (is_past_handler) EmitAddress(CallSite(frame));
    is_past_handler |= reinterpret_cast<std::uintptr_t>(frame) == pc;
  }
#endif
}

// SA_RESETHAND has restored the signal's default action, so raising it again ends the process when
// this handler returns.
void OnFatalSignal(int signal, siginfo_t* info, void* context) {
  constexpr std::uintptr_t kMaxFrameBytes = 64 << 20;
  const std::uintptr_t depth = stack_top - reinterpret_cast<std::uintptr_t>(info->si_addr);
  if (signal == SIGSEGV && info->si_code > 0 && depth < stack_limit + kMaxFrameBytes) {
    Emit(Event::kCrashed, {"stack overflow"});
  }
  EmitBacktrace(*static_cast<ucontext_t*>(context));
  raise(signal);
}

void CatchFatalSignals() {
  static std::array<char, 1 << 16> memory;
  stack_t stack{};
  stack.ss_sp = memory.data();
  stack.ss_size = memory.size();
  sigaltstack(&stack, nullptr);

  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  stack_limit = limit.rlim_cur;
  stack_top = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));

  struct sigaction action = {};
  action.sa_sigaction = OnFatalSignal;
  action.sa_flags = SA_SIGINFO | SA_RESETHAND | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, kStopSignal}) {
    sigaction(signal, &action, nullptr);
  }
}

void SetUpChild(const Pipe& events, const Pipe& printed) {
  program_id = getpid();
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  events_out = fcntl(events.out, F_DUPFD_CLOEXEC, kLowestOwnDescriptor);
  dup2(printed.out, STDOUT_FILENO);
  dup2(printed.out, STDERR_FILENO);
  for (const int end : {events.in, events.out, printed.in, printed.out}) close(end);
  setvbuf(stdout, nullptr, _IOLBF, 0);  // Line-buffered, so that output before a crash is not lost.
  CatchFatalSignals();
}

class Supervisor {
 public:
  Supervisor(pid_t program, int events, int printed)
      : program_(program), pipes_{{{events, POLLIN, 0}, {printed, POLLIN, 0}}} {}

  void Watch() {
    bool is_in_time = true;
    while (!HasEnded() && !server.is_aborted() && (is_in_time = server.Tick())) Relay();
    if (!is_in_time) {
      kill(program_, kStopSignal);
      const std::uint32_t start = port::Microseconds();
      while (!HasEnded() && port::Microseconds() - start < kMicrosecondsToStop) Relay();
    }
    kill(-program_, SIGKILL);
    kill(program_, SIGKILL);  // The child may have left its process group.
    int status = 0;
    waitpid(program_, &status, 0);
    // Read the remaining output just once. One read empties a pipe, and a loop might never end if a
    // process that left the group keeps writing.
    Relay();
    if (is_inside_event_) server.Forward({"\0", 1});

    if (!is_in_time) {
      server.Finish(Event::kOutOfTime);
    } else if (WIFSIGNALED(status)) {
      server.Finish(Event::kCrashed,
                    {"signal ", Decimal(WTERMSIG(status)), " (", strsignal(WTERMSIG(status)), ")"});
    } else {
      server.Finish(Event::kExited, {Decimal(WEXITSTATUS(status))});
    }
  }

 private:
  bool HasEnded() const {
    siginfo_t info{};
    return waitid(P_PID, program_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
  }

  void Relay() {
    poll(pipes_.data(), pipes_.size(), kPollMilliseconds);
    const std::string_view events = Read(pipes_[0]);
    for (const char byte : events) {
      if (!is_inside_event_ && IsProgress(static_cast<Event>(byte))) server.RestartClock();
      is_inside_event_ = byte != '\0';
    }
    server.Forward(events);
    server.KeepPrinted(Read(pipes_[1]));
  }

  static std::string_view Read(pollfd& pipe) {
    static std::array<char, 1 << 16> buffer;
    const ssize_t count = read(pipe.fd, buffer.data(), buffer.size());
    if (count == 0) pipe.fd = -1;  // poll ignores a negative descriptor.
    return {buffer.data(), count > 0 ? static_cast<std::size_t>(count) : 0};
  }

  pid_t program_;
  std::array<pollfd, 2> pipes_;
  bool is_inside_event_ = false;
};

// Returns only in the child. If there are command-line arguments, as when GoogleTest starts a death
// test, the program runs directly, without a supervisor or a link.
void Supervise(int argument_count, char** /*arguments*/, char** /*environment*/) {
  if (argument_count > 1) return;
  port::ReserveConsole();
  while (true) {
    server.AwaitPlan();
    const Pipe events;
    const Pipe printed;
    const pid_t program = fork();
    if (program < 0) ExitWithError("fork");
    if (program == 0) return SetUpChild(events, printed);
    close(events.out);
    close(printed.out);
    Supervisor(program, events.in, printed.in).Watch();
    close(events.in);
    close(printed.in);
  }
}

[[gnu::section(".preinit_array"), gnu::used]] constexpr auto kBeforeConstructors = Supervise;

}  // namespace

// Processes that the test program forks send no events.
void Emit(Event event, Text text) {
  if (getpid() != program_id) return;
  const int saved = errno;
  const char letter = static_cast<char>(event);
  WriteEvents({&letter, 1});
  for (const std::string_view piece : text) WriteEvents(piece);
  WriteEvents({"\0", 1});
  errno = saved;
}

bool IsExcluded(std::uint32_t index) { return program_id != 0 && server.IsExcluded(index); }

}  // namespace hh::google_test
