//===- Text.cpp - Names, ops and regions as text --------------------------===//

#include "Generator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::fuzz;

std::string HandleType::str() const {
  if (tile)
    return "!warp.tile<" + std::to_string(tile) + ">";
  return "!warp.lanes<" + (bits ? LaneSet(bits, width).str() : "dyn") +
         (width ? ", " + std::to_string(width) : "") + ">";
}

void Generator::line(StringRef format, Terms terms) {
  for (size_t i = 0; i < format.size(); ++i) {
    char c = format[i];
    if ((c != '$' && c != '#') || !llvm::isDigit(format[i + 1])) {
      routine.body += c;
      continue;
    }
    const Term &term = terms.begin()[format[++i] - '0'];
    routine.body += c == '$' ? term.text : term.type;
  }
  routine.body += '\n';
}

Term Generator::name(StringRef type, bool isCommon) {
  Term value("%" + std::to_string(nextName++));
  value.type = type;
  value.isCommon = isCommon;
  return value;
}

Term Generator::op(StringRef type, StringRef format, Terms terms) {
  Term result = name(type, llvm::all_of(terms, std::mem_fn(&Term::isCommon)));
  routine.body += result.text + " = ";
  line(format, terms);
  scope.values.push_back(result);
  return result;
}

Term Generator::leaf(StringRef type, const std::string &text, bool isCommon) {
  auto [entry, isNew] = routine.leaves.try_emplace(text);
  if (isNew) {
    entry->second = name(type, isCommon);
    routine.prologue += entry->second.text + " = " + text + "\n";
  }
  return entry->second;
}

Handle Generator::nameHandle(HandleType type) {
  return {name(type.str()), type, std::nullopt};
}

Handle Generator::handleOp(HandleType type, StringRef format, Terms terms) {
  Handle result = nameHandle(type);
  routine.body += result.text + " = ";
  line(format, terms);
  return result;
}

void Generator::nested(Reach reach, function_ref<void()> body) {
  llvm::SaveAndRestore outer(scope);
  scope.reach = std::min(scope.reach, reach);
  ++scope.depth;
  body();
}
