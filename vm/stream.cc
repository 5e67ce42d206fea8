#include "vm/stream.h"

#include <utility>

namespace hh {
namespace {

constexpr Word kHandleHeader = Header(Layout::kFields, 1);

void CloseEntry(Stream& stream) {
  const StreamKind* kind = std::exchange(stream.kind, nullptr);
  if (kind != nullptr && kind->close != nullptr) kind->close(stream);
}

}  // namespace

// The machine may already be destroyed, so this must not use `context_`.
Streams::~Streams() {
  for (Stream& stream : std::span(table_.data(), used_end_)) CloseEntry(stream);
}

void Streams::AttachTo(Context& context) {
  context_ = &context;
  context.heap.weak = this;
  for (Value& kept : std::span(context.roots, context.globals)) kept = Value::Bits(0);
}

Error Streams::Open(Context& context, Arguments arguments, const StreamKind& kind) {
  if (context.heap.weak == nullptr) return Error::kTooManyStreams;
  for (bool has_collected = false;; has_collected = true) {
    const Error error = Of(context).TryOpen(arguments, kind);
    if (error == Error::kNotReady) return context.Give(Value::Nil());
    if (has_collected || (error != Error::kTooManyStreams && error != Error::kBusy)) return error;
    context.Collect(Context::kAllGarbage);
  }
}

Error Streams::TryOpen(Arguments arguments, const StreamKind& kind) {
  Context& context = *context_;
  if (!context.Reserve(2)) return Error::kOutOfMemory;
  Stream* stream = table_.data();
  while (stream != used_end_ && stream->kind != nullptr) ++stream;
  context.Spend(Context::kBytesPerStep * (1 + (stream - table_.data())));
  if (stream == table_.data() + table_.size()) return Error::kTooManyStreams;
  if (const Error error = kind.open(context, *stream, arguments); error != Error::kNone)
    return error;
  if (stream == used_end_) ++used_end_;

  // The handle's field is a serial number. It only makes handles differ for `equal?` and when
  // printed.
  Word* handle = context.heap.Take(2);
  handle[0] = kHandleHeader;
  handle[1] = ++opened_ << 1;
  stream->kind = &kind;
  stream->handle = context.heap.Refer(Kind::kTuple, handle);
  return context.Give(Value::Of(stream->handle));
}

Error Streams::Find(Context& context, Value handle, Stream*& stream) {
  if (!handle.Is(Kind::kTuple) || *context.heap.Object(handle) != kHandleHeader) {
    return Error::kWrongType;
  }
  const Streams& streams = Of(context);
  for (stream = streams.table_.data(); stream != streams.used_end_; ++stream) {
    context.Spend(Context::kBytesPerStep);
    if (stream->kind != nullptr && stream->handle == handle.word()) return Error::kNone;
  }
  return Error::kClosedStream;
}

bool Streams::Release(Stream& stream) {
  CloseEntry(stream);
  return std::exchange(Kept(*context_, stream), Value::Bits(0)).IsTrue();
}

bool Streams::Update() {
  bool cleared_root = false;
  for (Stream& stream : std::span(table_.data(), used_end_)) {
    if (stream.kind == nullptr) continue;
    stream.handle = context_->heap.Survivor(stream.handle);
    if (stream.handle == kNilWord) cleared_root |= Release(stream);
  }
  return cleared_root;
}

}  // namespace hh
