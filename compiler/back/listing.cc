#include "compiler/back/listing.h"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <utility>

#include "vm/instructions.h"

namespace hh::compiler {
namespace {

std::string Describe(Operand operand, std::uint32_t number, std::size_t next,
                     const LinkedImage& image) {
  switch (operand) {
    case Operand::kInt8:
      return std::to_string(static_cast<std::int8_t>(number));
    case Operand::kInt16:
      return std::to_string(static_cast<std::int16_t>(number));
    case Operand::kInt32:
      return std::to_string(static_cast<std::int32_t>(number));
    case Operand::kSlot:
    case Operand::kWideSlot:
      return "[" + std::to_string(number) + "]";
    case Operand::kConstant:
    case Operand::kFarConstant:
    case Operand::kSymbol:
      return "@" + std::to_string(IndexOf(number) * sizeof(Word));
    case Operand::kJump:
    case Operand::kFarJump:
      return "->" + std::to_string(next + number);
    case Operand::kCallee:
    case Operand::kFarCallee:
    case Operand::kCaptor:
    case Operand::kSelf:
      return std::string(image.functions[number].name);
    case Operand::kNone:
    case Operand::kByte:
    case Operand::kGlobal:
    case Operand::kTag:
    case Operand::kDropped:
    case Operand::kCount:
    case Operand::kWideCount:
    case Operand::kWidth:
    case Operand::kBuiltin:
      return std::to_string(number);
  }
  Unreachable();
}

std::string SourceLine(Position at) {
  constexpr std::size_t kLongest = 120;
  std::string line(at.source->text().substr(at.source->StartOfLine(at.line()), kLongest));
  line.resize(std::min(line.size(), line.find_first_of("\r\n")));
  std::replace_if(
      line.begin(), line.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
  return "; " + at.source->name() + ":" + std::to_string(at.line()) + ": " + line + "\n";
}

}  // namespace

std::string Disassemble(const LinkedImage& image, bool with_source) {
  std::ostringstream text;
  auto function = image.functions.begin();
  auto entry = image.lines.begin();
  std::string shown;
  for (std::size_t at = function->offset; at < image.bytes.size();) {
    if (function != image.functions.end() && function->offset == at) {
      text << (function++)->name << ":\n";
    }
    for (; with_source && entry != image.lines.end() && entry->offset <= at; ++entry) {
      const std::string line = entry->at.source == nullptr ? shown : SourceLine(entry->at);
      if (line != std::exchange(shown, line)) text << line;
    }
    const auto op = static_cast<Op>(image.bytes[at]);
    const std::size_t next = at + SizeOf(op);
    text << std::setw(6) << at++ << "  " << NameOf(op);
    for (const Operand operand : FormatOf(op).operands) {
      if (operand == Operand::kNone) break;
      text << ' ' << Describe(operand, ReadLittle(&image.bytes[at], SizeOf(operand)), next, image);
      at += SizeOf(operand);
    }
    text << '\n';
  }
  return text.str();
}

}  // namespace hh::compiler
