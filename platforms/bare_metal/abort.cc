// Lets a driver or an extension call `assert` and `abort`. Newlib's versions cannot be used,
// because they need files and a heap. The linker keeps these only if something calls them.

// NOLINTBEGIN(*-reserved-identifier)
extern "C" {

[[noreturn, gnu::weak]] void abort() { __builtin_trap(); }

[[noreturn, gnu::weak]] void __assert_func(const char* /*file*/, int /*line*/,
                                           const char* /*function*/, const char* /*condition*/) {
  __builtin_trap();
}
}
// NOLINTEND(*-reserved-identifier)
