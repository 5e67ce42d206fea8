#include "platforms/google_test/bare_metal.h"

#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <span>
#include <utility>

#include "platforms/port/port.h"

// These are the names that the linker script and the C library look for.
// NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-c-arrays,*-int-to-ptr,readability-*)
extern "C" {

extern void (*hh_constructors_start[])();
extern void (*hh_constructors_end[])();

// It gets the firmware a large stack and static constructors.
char hh_is_hosted;
void* __dso_handle;

void* _sbrk(std::ptrdiff_t more) {
  static std::size_t used;
  const std::span arena = hh::port::Arena();
  if (used + more <= arena.size()) return arena.data() + std::exchange(used, used + more);
  errno = ENOMEM;
  return reinterpret_cast<void*>(-1);
}

int _gettimeofday(timeval* now, void* /*zone*/) {
  const std::uint32_t microseconds = hh::port::Microseconds();
  *now = {microseconds / 1000000, static_cast<suseconds_t>(microseconds % 1000000)};
  return 0;
}

// An abort is then reported as a crash.
void _exit(int /*status*/) { __builtin_trap(); }

char* getcwd(char* buffer, std::size_t size) { return std::strncpy(buffer, "/", size); }
int mkdir(const char* /*path*/, mode_t /*mode*/) { return -1; }
}
// NOLINTEND(*-reserved-identifier,cert-dcl*,*-c-arrays,*-int-to-ptr,readability-*)

void hh::google_test::RunConstructors() {
  for (const auto construct : std::span(hh_constructors_start, hh_constructors_end)) construct();
}
