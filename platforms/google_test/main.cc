// Firmware that runs GoogleTest's cases over the base link. In place of an image it is sent a
// case's name, or "?" for the list of them.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <string>
#include <utility>

#include "platforms/agent/link.h"
#include "platforms/agent/upload.h"
#include "platforms/configs/linked.h"
#include "platforms/google_test/bare_metal.h"
#include "platforms/port/port.h"

namespace hh {
namespace {

using agent::Record;
using agent::Request;

class Server final : public testing::EmptyTestEventListener {
 public:
  [[noreturn]] void Serve() {
    while (true) {
      if (std::exchange(abandoned_, false)) Greet();
      const agent::Message message = link_.Await();
      const auto request = static_cast<Request>(message.type);
      if (request == Request::kHello) {
        Greet();
      } else if (request == Request::kLoad && message.body.size() >= 4 &&
                 Read32(message.body.data()) <= name_.size()) {
        upload_.Begin(Read32(message.body.data()));
        is_loading_ = true;
        link_.Reply(Record::kAccepted);
      } else if (request == Request::kData && is_loading_ && upload_.Take(message.body)) {
        link_.Reply(Record::kAccepted);
      } else if (request == Request::kNext && std::exchange(is_loading_, false)) {
        const std::string name(upload_.received().begin(), upload_.received().end());
        name == "?" ? List() : Run(name);
      } else {
        link_.Reply(Record::kIgnored);
      }
    }
  }

  void ReportCrash(std::uint32_t cause, std::uint32_t pc, std::uint32_t return_address) {
    if (!link_.owes_reply()) return;
    for (const std::uint32_t field : {cause, pc, return_address}) link_.Put(field, 4);
    Report(Record::kCrash);
  }

 private:
  void Greet() {
    is_loading_ = false;
    link_.Greet(kConfiguration, name_.size(), std::min(port::Window(), agent::kFrameCapacity), {},
                port::BuildId().first(agent::kBuildIdBytes));
  }

  void List() {
    const testing::UnitTest& all = *testing::UnitTest::GetInstance();
    for (int i = 0; i < all.total_test_suite_count(); ++i) {
      const testing::TestSuite& suite = *all.GetTestSuite(i);
      for (int j = 0; j < suite.total_test_count(); ++j) {
        const testing::TestInfo& test = *suite.GetTestInfo(j);
        Say(std::string(suite.name()) + "." + test.name() + "\t" + test.file() + "\t" +
            std::to_string(test.line()) + "\n");
      }
    }
    End(true, 0);
  }

  // A case that has skipped itself ends well, with no check counted.
  void Run(const std::string& name) {
    GTEST_FLAG_SET(filter, name);
    passed_ = 0;
    const bool is_well = RUN_ALL_TESTS() == 0;
    const testing::UnitTest& all = *testing::UnitTest::GetInstance();
    End(is_well && all.test_to_run_count() == 1, passed_);
  }

  // GoogleTest's own count includes a case that an environment has kept from running.
  void OnTestEnd(const testing::TestInfo& test) override {
    passed_ += test.result()->Passed() ? 1 : 0;
  }

  void OnTestPartResult(const testing::TestPartResult& part) override {
    if (part.passed()) return;
    if (part.failed() && part.file_name() != nullptr)
      Say(part.file_name() + (":" + std::to_string(part.line_number())) + ": ");
    Say(std::string(part.summary()) + "\n");
  }

  void Say(const std::string& text) {
    for (Bytes left(reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
         !left.empty() && !abandoned_;) {
      const Bytes piece = left.first(std::min(left.size(), link_.room()));
      link_.Put(piece);
      left = left.subspan(piece.size());
      Report(Record::kOutput);
    }
  }

  void End(bool is_well, std::uint32_t checks) {
    if (!is_well && !abandoned_) {
      link_.Put(static_cast<std::uint8_t>(Error::kPanic), 2);  // With no code offsets.
      Report(Record::kError);
    }
    if (abandoned_) return;
    link_.Put(is_well ? 0 : 1, 1);
    link_.Put(checks, 4);
    link_.Reply(Record::kEnd);
  }

  void Report(Record record) { abandoned_ = !link_.Report(record); }

  agent::Link link_;
  std::array<std::uint8_t, 1024> name_{};
  agent::Upload upload_{name_};
  std::uint32_t passed_ = 0;
  bool is_loading_ = false;
  bool abandoned_ = false;  // The host has begun a new session, and is owed a greeting.
};

Server* server = nullptr;

}  // namespace

int firmware::Main() {
  port::ReserveConsole();
#ifdef __linux__
  // The child of a death test must die of its signal.
  pthread_atfork(nullptr, nullptr, [] {
    for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT})
      (void)std::signal(fault, SIG_DFL);
  });
#else
  google_test::RunConstructors();
#endif
  GTEST_FLAG_SET(output, "");
  testing::InitGoogleTest();
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  listeners.Append(server = new Server);
  server->Serve();
}

void firmware::OnFault(std::uint32_t cause, std::uint32_t pc, std::uint32_t return_address) {
  if (server != nullptr) server->ReportCrash(cause, pc, return_address);
}

}  // namespace hh
