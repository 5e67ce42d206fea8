// What the compiler adds to a program that runs in the simulated box of stdlib/box.hl. Both passes
// run before lifting.
#pragma once

#include "compiler/front/checks.h"
#include "compiler/ir/program.h"
#include "compiler/ir/reference_graph.h"

namespace hh::compiler {

// Has each handler close a box that its exception has left. `simulate` itself then need not catch
// the exception, which would lose the place where it was thrown.
void CloseBoxesInHandlers(Program& program, const ReferenceGraph& graph);

// Has the program count the checks that it is on its way to, so that the box can fail a case that
// the scenario's end cuts off before one. An endless loop is meant to be cut off, and counts none.
void CountPendingChecks(Program& program, const ReferenceGraph& graph, const Checks& checks);

}  // namespace hh::compiler
