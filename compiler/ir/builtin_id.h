// The builtins that some pass treats specially. Their names are looked up once, when a target's
// description is read, and the passes compare ids. Any other builtin needs no entry here.
#pragma once

#include <cstdint>

namespace hh::compiler {

// clang-format off
// driver/target_description.cc checks at build time that vm/builtins/core.h declares these names.
#define HH_CORE_BUILTIN_IDS(X)        \
  X(CountCheck,    "$count-check")    \
  X(DictGet,       "default-avl-get") \
  X(DictPut,       "default-avl-put") \
  X(Milestone,     "$milestone")      \
  X(Panic,         "panic")           \
  X(Print,         "print")           \
  X(PrintToString, "snprint")         \
  X(Sleep,         "$sleep")          \
  X(TupleIndex,    "tuple-index")

// A board declares these, so the compiler knows of them only through target descriptions.
#define HH_BOARD_BUILTIN_IDS(X)       \
  X(UnixSelect,    "unix-select")     \
  X(UnixUsleep,    "unix-usleep")
// clang-format on

#define HH_ENUMERATOR(id, name) k##id,
enum class BuiltinId : std::uint8_t {
  kOther,
  HH_CORE_BUILTIN_IDS(HH_ENUMERATOR) HH_BOARD_BUILTIN_IDS(HH_ENUMERATOR)
};
#undef HH_ENUMERATOR

}  // namespace hh::compiler
