// Minimal versions of the memory functions that the compiler emits calls to. The firmware uses them
// only on small objects, and newlib's optimised ones take eight times the flash. `volatile` stops
// the compiler from turning these loops back into calls.
#include <cstddef>

extern "C" {

void* memset(void* to, int byte, std::size_t size) {
  while (size-- > 0) static_cast<volatile char*>(to)[size] = static_cast<char>(byte);
  return to;
}

void* memmove(void* to, const void* from, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t at = to < from ? i : size - 1 - i;
    static_cast<volatile char*>(to)[at] = static_cast<const char*>(from)[at];
  }
  return to;
}

void* memcpy(void* to, const void* from, std::size_t size) __attribute__((alias("memmove")));

std::size_t strlen(const char* text) {
  std::size_t size = 0;
  while (static_cast<const volatile char*>(text)[size] != 0) ++size;
  return size;
}
}
