// The drivers for field firmware. The first 64 KiB of flash hold the firmware, and the last page
// holds the provisioning data. The image store is the flash in between.
#include "platforms/bare_metal/board.h"
#include "platforms/field/drivers.h"

extern "C" std::uint8_t hh_data_load[], hh_data_start[], hh_data_end[];  // NOLINT(*-c-arrays)

namespace hh {
namespace {

using board::Register;

constexpr std::uintptr_t kStore = 0x10000;
constexpr std::uintptr_t kProvisioning = 0x3FC00;

constexpr std::uintptr_t kFlashReady = 0x4001E400;
constexpr std::uintptr_t kFlashMode = 0x4001E504;
constexpr std::uintptr_t kFlashErasePage = 0x4001E508;
enum FlashMode : std::uint8_t { kReadOnly, kWritable, kErasable };

constexpr std::uintptr_t kRandomStart = 0x4000D000;
constexpr std::uintptr_t kRandomStop = 0x4000D004;
constexpr std::uintptr_t kRandomReady = 0x4000D100;
constexpr std::uintptr_t kRandomCorrectsBias = 0x4000D504;
constexpr std::uintptr_t kRandomValue = 0x4000D508;

Bytes Flash(std::uintptr_t from, std::size_t size) {
  return {reinterpret_cast<const std::uint8_t*>(from), size};  // NOLINT(performance-no-int-to-ptr)
}

void Program(std::uintptr_t address, std::uint32_t word) {
  Register(address) = word;
  board::AwaitBits(kFlashReady, 1, 1);
}

}  // namespace

bool drivers::Random(std::span<std::uint8_t> bytes) {
  bool succeeded = true;
  Register(kRandomCorrectsBias) = 1;
  Register(kRandomStart) = 1;
  for (std::uint8_t& byte : bytes) {
    Register(kRandomReady) = 0;
    succeeded = succeeded && board::TryAwaitBits(kRandomReady, 1, 1);
    byte = Register(kRandomValue);
  }
  Register(kRandomStop) = 1;
  return succeeded;
}

Bytes drivers::ProvisioningPage() { return Flash(kProvisioning, kStorePageBytes); }

// If the firmware is so large that it overlaps the store, the store is reported as empty.
Bytes drivers::Store() {
  const auto firmware_end =
      reinterpret_cast<std::uintptr_t>(hh_data_load) + (hh_data_end - hh_data_start);
  return Flash(kStore, firmware_end <= kStore ? kProvisioning - kStore : 0);
}

bool drivers::EraseStorePage(std::size_t at) {
  Program(kFlashMode, kErasable);
  Program(kFlashErasePage, kStore + at);
  Program(kFlashMode, kReadOnly);
  return true;
}

bool drivers::WriteStore(std::size_t at, Bytes bytes) {
  bool is_verified = true;
  Program(kFlashMode, kWritable);
  for (std::size_t i = 0; i < bytes.size(); i += sizeof(Word)) {
    Program(kStore + at + i, Read32(&bytes[i]));
    is_verified = is_verified && Register(kStore + at + i) == Read32(&bytes[i]);
  }
  Program(kFlashMode, kReadOnly);
  return is_verified;
}

}  // namespace hh
