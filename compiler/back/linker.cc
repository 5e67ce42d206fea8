#include "compiler/back/linker.h"

#include <algorithm>
#include <string>

#include "compiler/back/codegen.h"
#include "compiler/ir/reachability.h"
#include "compiler/ir/walk.h"
#include "vm/image.h"

namespace hh::compiler {

namespace {

// Numbers the functions that `statements` lead to, and lays out their constants.
void Gather(Program& program, std::span<Lambda* const> statements, ImageTables& tables) {
  Reachability reachability(program);
  for (Lambda* statement : statements) {
    for (const Lambda* lambda : reachability.From(*statement)) {
      if (lambda != statement) tables.functions.NumberOf(lambda, lambda->at);
      ForEach(*lambda->body, [&](Expr& expr) {
        if (const auto* datum = expr.TryAs<node::Datum>())
          tables.constants.Add(expr.at, datum->constant);
        const auto* closure = expr.TryAs<node::Closure>();
        if (closure != nullptr && closure->captures.empty()) {
          const Word constant = program.constants.Closure(closure->lambda->id);
          tables.closures.emplace(closure->lambda, constant);
          tables.constants.Add(expr.at, constant);
        }
      });
    }
  }
  tables.constants.LayOut(
      [&](std::uint32_t id) { return tables.functions.NumberOf(&program.lambdas[id], {}); });
}

}  // namespace

LinkedImage Link(Program& program, std::span<Lambda* const> statements, const Target& target,
                 std::uint16_t letter, bool marks_panics) {
  const std::endian order = target.byte_order;
  const Lambda top_level{"top level", {}, 0};
  ImageTables tables{ConstantPool(program.constants, order), marks_panics};
  static_assert(kOutOfMemoryTag == 0 && kStreamTag == 1);
  tables.tags.NumberOf("out-of-memory-exception", {});
  tables.tags.NumberOf("stream-exception", {});
  tables.functions.NumberOf(&top_level, {});
  Gather(program, statements, tables);

  const std::vector<const Lambda*>& lambdas = tables.functions.keys();
  std::vector<Assembler> bodies;
  bodies.push_back(GenerateTopLevel(statements, tables));
  for (const Lambda* lambda : std::span(lambdas).subspan(1))
    bodies.push_back(GenerateFunction(*lambda, tables));

  // The code goes in first, after room for the rest, because the function table needs its offsets.
  LinkedImage image;
  image.bytes.resize(tables.constants.end_index() * sizeof(Word) +
                     lambdas.size() * sizeof(Function));
  std::vector<std::uint8_t> front(kHeaderSize);
  AppendNumber(front, 4, tables.constants.structures_index(), order);
  AppendNumber(front, 4, tables.constants.end_index(), order);
  AppendNumber(front, 2, lambdas.size(), order);
  AppendNumber(front, 2, tables.globals.keys().size(), order);
  front.insert(front.end(), tables.constants.bytes().begin(), tables.constants.bytes().end());
  for (std::size_t i = 0; i < lambdas.size(); ++i) {
    const Lambda& lambda = *lambdas[i];
    const auto function =
        Function::Make(image.bytes.size(), lambda.arity(), lambda.has_rest,
                       lambda.parameters.size() + lambda.captures.size(), bodies[i].frame());
    AppendNumber(front, 4, function.signature, order);
    AppendNumber(front, 2, function.parameters, order);
    AppendNumber(front, 2, function.frame, order);
    image.functions.push_back({function.entry(), lambda.name});
    bodies[i].Encode(image.bytes, image.lines);
    if (image.bytes.size() >= kMaxImageBytes) {
      throw CompileError(lambda.at,
                         "the image reaches " + std::to_string(kMaxImageBytes) + " bytes");
    }
  }
  std::copy(front.begin(), front.end(), image.bytes.begin());
  WriteHeader(image.bytes, {target.version, letter, target.seed});
  return image;
}

}  // namespace hh::compiler
