// Builtins that read the parts of a tree node. Those that search and build trees are in vm/tree.h.
#include "vm/builtins/core.h"

namespace hh::builtins {
namespace {

Error GivePart(Context& context, Arguments arguments, NodeField part) {
  return context.Give(context.heap.Unpack(context.heap.Object(arguments[0])[part]));
}

}  // namespace

Error TreeHeight(Context& context, Arguments arguments) {
  const bool is_node = arguments[0].Is(Kind::kNode);
  return context.Give(Value::Bits(is_node ? tree::Height(context.heap, arguments[0].word()) : 0));
}

Error NodeKey(Context& context, Arguments arguments) {
  return GivePart(context, arguments, kNodeKey);
}
Error NodeValue(Context& context, Arguments arguments) {
  return GivePart(context, arguments, kNodeValue);
}
Error NodeLeft(Context& context, Arguments arguments) {
  return GivePart(context, arguments, kNodeLeft);
}
Error NodeRight(Context& context, Arguments arguments) {
  return GivePart(context, arguments, kNodeRight);
}

Error CompareKeys(Context& context, Arguments arguments) {
  if (!tree::IsKey(arguments[0]) || !tree::IsKey(arguments[1])) return Error::kWrongType;
  return context.Give(Value::Int(tree::Compare(context, arguments[0], arguments[1])));
}

}  // namespace hh::builtins
