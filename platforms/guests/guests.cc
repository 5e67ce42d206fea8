// A guest is a program that runs on a second machine, under the control of a host program. The host
// sees the guest as a stream, so closing or dropping the handle unloads it. All of a guest's state
// is in one block of memory outside the host's heap.
#include "platforms/guests/guests.h"

#include <algorithm>
#include <memory>
#include <new>

#include "vm/builtins/core.h"
#include "vm/machine.h"
#include "vm/stream.h"

namespace hh::guests {
namespace {

constexpr std::size_t kStreamCount = 8;
constexpr std::int32_t kStepsPerSlice = 1000;
// The limit on the extra steps that one slice is charged. Apart from printing, no builtin can cost
// this much even in the largest guest. Converted to bytes for `Spend`, it still fits in 32 bits.
constexpr std::uint32_t kMaxOverdraft = 200000000;
constexpr std::uint32_t kMaxBytes = 16 << 20;

enum LoadArgument : std::uint8_t { kGranted, kImage, kGrant, kHeap, kStack, kSteps, kOutput };

// The sizes of the parts of a guest's memory. They count whole slots, which keeps each part
// aligned.
struct Layout {
  static std::size_t Slots(std::size_t bytes) {
    return (bytes + sizeof(Value) - 1) / sizeof(Value);
  }
  std::size_t total() const { return table + image + stack + heap; }

  std::size_t table;
  std::size_t image;
  std::size_t stack;
  std::size_t heap;
};

class alignas(Value) Guest final : public Host {
 public:
  Guest(Context& outer, const Stream& handle, Arguments arguments, Layout layout);

  // Runs one slice if `may_run` is true. The host's result is the microseconds to wait before the
  // next step or, once the guest has ended, a string that says why.
  Error Step(bool may_run);
  // Whether any granted stream that the guest is waiting for has become ready.
  bool HasInput();

  // Finds the host's stream that was granted to the guest as `number`.
  Error Find(std::uint32_t number, Stream*& stream) const;
  Error Read(std::uint32_t number, std::span<std::uint8_t>& room);
  Error WriteTo(std::uint32_t number, Bytes& bytes);
  bool IsReady(std::uint32_t number, Direction direction);

 private:
  bool Write(Bytes bytes) override;
  std::uint32_t Microseconds() override { return outer_.host->Microseconds(); }

  Value* slots() { return reinterpret_cast<Value*>(this + 1); }
  void LoadImage(Bytes image, Bytes grant, std::span<Builtin> table);

  Context& outer_;
  const Stream& handle_;
  Configuration configuration_;
  Machine machine_;
  std::array<Stream, kStreamCount> table_{};
  Streams streams_{table_};
  std::int32_t steps_left_;
  std::uint32_t output_left_;
  bool may_print_ = false;
  // What the guest waits for: a read and a write bit for each granted stream.
  std::uint32_t awaited_ = 0;
  std::string_view exit_reason_;
};

// The data of a guest's stream, which forwards each operation to a granted stream of the host.
struct Proxy {
  Guest* guest;
  std::uint32_t number;
};

Error OpenProxy(Context& context, Stream& stream, Arguments arguments) {
  const Proxy proxy = stream.Begin(Proxy{static_cast<Guest*>(context.host), arguments[0].low()});
  Stream* granted = nullptr;
  return proxy.guest->Find(proxy.number, granted);
}

Error ReadProxy(Context& /*context*/, Stream& stream, std::span<std::uint8_t>& room) {
  return stream.As<Proxy>().guest->Read(stream.As<Proxy>().number, room);
}

Error WriteProxy(Context& /*context*/, Stream& stream, Bytes& bytes) {
  return stream.As<Proxy>().guest->WriteTo(stream.As<Proxy>().number, bytes);
}

bool IsProxyReady(Stream& stream, Direction direction) {
  return stream.As<Proxy>().guest->IsReady(stream.As<Proxy>().number, direction);
}

constexpr StreamKind kProxy{OpenProxy, ReadProxy, WriteProxy, nullptr, IsProxyReady};

Guest::Guest(Context& outer, const Stream& handle, Arguments arguments, Layout layout)
    : outer_(outer),
      handle_(handle),
      configuration_(*outer.configuration),
      machine_(configuration_, *this, {slots() + layout.table + layout.image, layout.stack},
               {reinterpret_cast<Word*>(slots() + layout.total() - layout.heap), 2 * layout.heap}),
      steps_left_(arguments[kSteps].number()),
      output_left_(arguments[kOutput].low()) {
  const Bytes image = outer.heap.Text(arguments[kImage]);
  auto* const copy = reinterpret_cast<std::uint8_t*>(slots() + layout.table);
  std::copy(image.begin(), image.end(), copy);
  const std::span table(reinterpret_cast<Builtin*>(slots()), configuration_.builtins.size());
  std::uninitialized_copy(configuration_.builtins.begin(), configuration_.builtins.end(),
                          table.begin());
  configuration_.builtins = table;
  LoadImage({copy, image.size()}, outer.heap.Text(arguments[kGrant]), table);
}

// The image is loaded twice: first with all builtins, and then with only the granted ones. That
// distinguishes a malformed image from one that uses a builtin it was not granted.
void Guest::LoadImage(Bytes image, Bytes grant, std::span<Builtin> table) {
  const Refusal refusal = machine_.Attach(streams_) ? machine_.Load(image) : Refusal::kTooLarge;
  for (std::size_t number = 0; number < table.size(); ++number) {
    BuiltinFunction& function = table[number].function;
    if (number >= grant.size() || grant[number] == 0 || function == Load ||
        function == guests::Step)
      function = nullptr;
    if (function == GrantedStream) function = OpenStream<kProxy>;
    may_print_ |= function == builtins::PrintAll;
  }
  if (refusal != Refusal::kNone) {
    exit_reason_ = Explain(refusal).name;
  } else if (machine_.Load(image) != Refusal::kNone) {
    exit_reason_ = "not-granted";
  }
}

// The guest is charged for a whole slice even if it stops early, and for any fuel that a builtin
// used beyond the slice.
Error Guest::Step(bool may_run) {
  if (may_run && exit_reason_.empty()) {
    awaited_ = 0;
    const State state = machine_.Run(std::min(steps_left_, kStepsPerSlice));
    const std::uint32_t overdraft = ~std::min<std::int32_t>(machine_.fuel_left(), -1);
    const std::uint32_t steps = kStepsPerSlice + std::min(overdraft, kMaxOverdraft);
    steps_left_ -= static_cast<std::int32_t>(steps);
    outer_.Spend(Context::kBytesPerStep * steps);
    if (steps_left_ <= 0) exit_reason_ = "out-of-steps";
    if (state != State::kPaused)
      exit_reason_ = state == State::kFinished ? "finished" : Explain(machine_.error()).name;
  }
  if (exit_reason_.empty()) return outer_.Give(Value::Bits(machine_.sleep_microseconds()));
  return outer_.GiveCopy(
      {reinterpret_cast<const std::uint8_t*>(exit_reason_.data()), exit_reason_.size()});
}

bool Guest::HasInput() {
  for (std::uint32_t bit = 0; bit < 2 * kStreamCount; ++bit) {
    if ((awaited_ >> bit & 1) != 0 && IsReady(bit / 2, static_cast<Direction>(bit % 2)))
      return true;
  }
  return false;
}

Error Guest::Find(std::uint32_t number, Stream*& stream) const {
  Value list = Streams::Kept(outer_, handle_);
  for (std::uint32_t at = 0; list.Is(Kind::kPair) && at < kStreamCount; ++at) {
    const Word* pair = outer_.heap.Object(list);
    if (at == number) return Streams::Find(outer_, outer_.heap.Unpack(pair[0]), stream);
    list = outer_.heap.Unpack(pair[1]);
  }
  return Error::kNotFound;
}

Error Guest::Read(std::uint32_t number, std::span<std::uint8_t>& room) {
  Stream* stream = nullptr;
  if (const Error error = Find(number, stream); error != Error::kNone) return error;
  return stream->kind->read == nullptr ? Error::kUnsupported
                                       : stream->kind->read(outer_, *stream, room);
}

// Writes count against the guest's output quota. That also limits how much of the host's heap a
// guest can fill through a string stream.
Error Guest::WriteTo(std::uint32_t number, Bytes& bytes) {
  Stream* stream = nullptr;
  if (const Error error = Find(number, stream); error != Error::kNone) return error;
  if (stream->kind->write == nullptr) return Error::kUnsupported;
  if (bytes.size() > output_left_) return Error::kOutputFailed;
  const std::size_t before = bytes.size();
  const Error error = stream->kind->write(outer_, *stream, bytes);
  output_left_ -= before - bytes.size();
  return error;
}

bool Guest::IsReady(std::uint32_t number, Direction direction) {
  Stream* stream = nullptr;
  if (Find(number, stream) != Error::kNone || stream->kind->is_ready == nullptr ||
      stream->kind->is_ready(*stream, direction)) {
    return true;
  }
  awaited_ |= 1U << (2 * number + static_cast<std::uint32_t>(direction));
  return false;
}

// A guest that was not granted `print` can still produce output by a panic. That output is dropped.
bool Guest::Write(Bytes bytes) {
  if (bytes.size() > output_left_) return false;
  output_left_ -= bytes.size();
  return !may_print_ || outer_.host->Write(bytes);
}

Error OpenGuest(Context& context, Stream& stream, Arguments arguments) {
  if (std::max(arguments[kHeap].low(), arguments[kStack].low()) > kMaxBytes ||
      arguments[kSteps].number() < 1 || arguments[kOutput].number() < 0) {
    return Error::kOutOfRange;
  }
  const Layout layout{Layout::Slots(context.configuration->builtins.size_bytes()),
                      Layout::Slots(context.heap.Text(arguments[kImage]).size()),
                      Layout::Slots(arguments[kStack].low()) + kStreamCount,
                      Layout::Slots(arguments[kHeap].low())};
  void* const memory = drivers::TakeGuestMemory(sizeof(Guest) + layout.total() * sizeof(Value));
  if (memory == nullptr) return Error::kBusy;
  // Verifying takes about a step for each byte.
  context.Spend(Context::kBytesPerStep * context.heap.Text(arguments[kImage]).size());
  Streams::Kept(context, stream) = arguments[kGranted];
  stream.Begin(new (memory) Guest(context, stream, arguments, layout));
  return Error::kNone;
}

bool IsGuestReady(Stream& stream, Direction /*direction*/) {
  return stream.As<Guest*>()->HasInput();
}

void CloseGuest(Stream& stream) {
  stream.As<Guest*>()->~Guest();
  drivers::ReturnGuestMemory(stream.As<Guest*>());
}

constexpr StreamKind kGuest{.open = OpenGuest, .is_ready = IsGuestReady, .close = CloseGuest};

}  // namespace

Error Load(Context& context, Arguments arguments) {
  return Streams::Open(context, arguments, kGuest);
}

Error Step(Context& context, Arguments arguments) {
  Stream* stream = nullptr;
  if (const Error error = Streams::Find(context, arguments[0], stream); error != Error::kNone)
    return error;
  return stream->kind == &kGuest ? stream->As<Guest*>()->Step(arguments[1].IsTrue())
                                 : Error::kWrongType;
}

// Called only outside a guest. In a guest's table of builtins, `LoadImage` replaces this function.
Error GrantedStream(Context& /*context*/, Arguments /*arguments*/) { return Error::kNotFound; }

}  // namespace hh::guests
