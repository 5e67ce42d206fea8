// What GoogleTest needs of a board with no operating system.
#pragma once

namespace hh::google_test {

// They register the tests.
void RunConstructors();

}  // namespace hh::google_test
