// Turns GoogleTest's progress into events. It allocates nothing while a case runs, because a suite
// may count allocations. GoogleTest's filter syntax cannot express every case name, so this file
// deselects cases itself, and is compiled with access to GoogleTest's private members for that.
#include <gtest/gtest.h>

#include <cstdlib>

#include "platforms/google_test/events.h"

namespace hh::google_test {
namespace {

// Limits on what one case reports. A case that fails in a loop could otherwise keep the serial line
// busy for hours.
constexpr int kMaxMessages = 10;
constexpr std::size_t kMaxMessageBytes = 2000;

class Listener final : public testing::EmptyTestEventListener {
  // GoogleTest has applied its filter by now, and has not yet shuffled.
  void OnTestProgramStart(const testing::UnitTest& program) override {
    for (int i = 0; i < program.total_test_suite_count(); ++i) {
      auto& suite = const_cast<testing::TestSuite&>(*program.GetTestSuite(i));
      suite.should_run_ = false;
      for (int j = 0; j < suite.total_test_count(); ++j) {
        testing::TestInfo& test = *suite.GetMutableTestInfo(j);
        const char* const skip_reason =
            test.matches_filter_ && test.is_disabled_ ? "disabled" : "filtered";
        Emit(Event::kListed, {test.should_run_ ? "run" : skip_reason, "\t", Decimal(test.line()),
                              "\t", test.file(), "\t", suite.name(), ".", test.name()});
        test.should_run_ &= !IsExcluded(listed_++);
        suite.should_run_ |= test.should_run_;
      }
    }
  }

  void OnTestSuiteStart(const testing::TestSuite& suite) override {
    EmitProgress(Event::kSuiteStarted, {suite.name()});
  }

  void OnTestStart(const testing::TestInfo& test) override {
    EmitProgress(Event::kCaseStarted, {test.test_suite_name(), ".", test.name()});
  }

  void OnTestPartResult(const testing::TestPartResult& part) override {
    if (part.passed()) return;
    int& count = part.failed() ? failures_ : skips_;
    if (++count > kMaxMessages) return;
    const Event event = part.failed() ? Event::kFailure : Event::kSkip;
    const auto message = std::string_view(part.summary()).substr(0, kMaxMessageBytes);
    if (part.failed() && part.file_name() != nullptr) {
      Emit(event, {part.file_name(), ":", Decimal(part.line_number()), ": ", message});
    } else {
      Emit(event, {message});
    }
  }

  // GoogleTest calls `OnTestEnd` in reverse order of registration. This listener is registered
  // first, so it also sees failures that other listeners add.
  void OnTestEnd(const testing::TestInfo& test) override {
    const testing::TestResult& result = *test.result();
    EmitProgress(Event::kCaseEnded,
                 {result.Failed() ? "failed" : (result.Skipped() ? "skipped" : "passed")});
  }

  void OnTestSuiteEnd(const testing::TestSuite& /*suite*/) override {
    EmitProgress(Event::kSuiteEnded);
  }
  void OnTestProgramEnd(const testing::UnitTest& /*program*/) override {
    EmitProgress(Event::kRunEnded);
  }

  void EmitProgress(Event event, Text text = {}) {
    failures_ = skips_ = 0;
    Emit(event, text);
  }

  std::uint32_t listed_ = 0;
  int failures_ = 0;
  int skips_ = 0;
};

// This runs before GoogleTest reads its flags, and before the suite's constructors.
[[gnu::constructor(101)]] void RegisterListener() {
  // Bazel sets these variables for the test runner. GoogleTest would otherwise act on them too.
  unsetenv("XML_OUTPUT_FILE");
  unsetenv("TEST_PREMATURE_EXIT_FILE");
  testing::UnitTest::GetInstance()->listeners().Append(new Listener);
}

}  // namespace
}  // namespace hh::google_test
