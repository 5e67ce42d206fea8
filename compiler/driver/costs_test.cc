// What programs cost, in fuel. Unlike time, that is the same on every run.
#include <gtest/gtest.h>

#include <functional>

#include "compiler/test_support.h"
#include "vm/stream.h"

namespace hh::compiler::testing {
namespace {

// Printing this many bytes costs fuel, and so ends a slice.
const std::string kGo = R"((print "go, and measure from here"))";

// Its clock moves only while the program sleeps.
class Meter final : public Host {
 public:
  explicit Meter(const std::string& source, std::size_t heap_bytes = std::size_t{16} << 20,
                 std::size_t young_bytes = std::size_t{1} << 20)
      : image_(TestProgram(source, With({})).Image()),
        heap_(heap_bytes / sizeof(Word)),
        machine(kConfiguration, *this, stack_, heap_, young_bytes) {
    EXPECT_TRUE(machine.Attach(streams_));
    EXPECT_EQ(machine.Load(image_), Refusal::kNone);
  }

  // With no fuel, a slice ends at the first charge, so the fuel that it used is that whole charge.
  bool Step() {
    const bool goes_on = machine.Run(0) == State::kPaused;
    fuel -= machine.fuel_left();
    now_ += machine.sleep_microseconds();
    return goes_on;
  }

  // What the program uses after `kGo`.
  std::int64_t Run() {
    while (!output.starts_with("go") && Step()) continue;
    fuel = 0;
    while (Step()) continue;
    EXPECT_EQ(machine.error(), Error::kNone) << output;
    return fuel;
  }

  bool Write(Bytes bytes) override {
    output.append(bytes.begin(), bytes.end());
    return true;
  }
  std::uint32_t Microseconds() override { return now_; }
  void OnCollection(Event event) override { collections += event == Event::kBegin ? 1 : 0; }

 private:
  std::vector<std::uint8_t> image_;
  std::vector<Value> stack_ = std::vector<Value>(1 << 14);
  std::vector<Word> heap_;
  std::array<Stream, 4> table_{};
  Streams streams_{table_};
  std::uint32_t now_ = 0;

 public:
  Machine machine;
  std::string output;
  std::int64_t fuel = 0;
  int collections = 0;
};

std::int64_t Cost(const std::string& setup, const std::string& work) {
  return Meter(setup + kGo + work).Run();
}

TEST(Costs, EveryBuiltinIsChargedForTheBytesThatItGoesOver) {
  // Each string has 65,536 bytes, and each list 8,192 pairs.
  const std::string setup = R"hl(
      (def (twice s n) (if n (twice (strcat s s) (- n 1)) s))
      (def (items x n list) (if n (items x (- n 1) (cons x list)) list))
      (def (ignore ... rest) nil)
      (set a (twice "1" 16)) (set b (twice "1" 16))
      (set empty (items "" 8192 nil)) (set commas (twice "," 13))
      (set tree (dict-set nil a 1))
      (set out (open-string (strcat a a))) (stream-write out "x"))hl";
  for (const char* work : {"(eq? a b)",
                           "(strcmp a b)",
                           "(default-cmpfun a b)",
                           "(dict-get tree b)",
                           "(dict-set tree b 2)",
                           R"((strstr a "2"))",
                           R"((strrstr a "2"))",
                           "(strstr a b)",
                           R"((strsplit-last a "2"))",
                           R"((strsplit commas ","))",
                           R"((strjoin empty ""))",
                           "(strcat a b)",
                           "(substr a 1 -1)",
                           "(hex a)",
                           "(atoi a 10)",
                           "(print a)",
                           "(print empty)",
                           "(apply pr empty)",
                           "(snprint -1 -1 empty)",
                           "(apply ignore empty)",
                           "(crypto-hash a)",
                           "(crypto-cipher a t b)",
                           "(crypto-encrypt (substr a 0 32) (substr a 0 12) a b)",
                           "(crypto-decrypt (substr a 0 32) (substr a 0 12) a b)",
                           "(stream-write out a)",
                           "(stream-read out 65536)",
                           "(gc)",
                           "(unix-write -1 a)",
                           "(unix-unlink a)",
                           R"((unix-sendto -1 a 0 ""))"}) {
    EXPECT_GE(Cost(setup, work), 4000) << work;
  }
  EXPECT_LT(Cost(setup, R"((eq? a a) (strlen a) (strcmp a "2") (strstr a "1"))"), 10);
}

TEST(Costs, ASliceEndsAfterAComparisonThatOverdrawsIt) {
  const std::string text = "\"" + std::string(1600, 'a') + "\"";
  Meter meter("(set a " + text + ") (set b (strcat a \"\"))" + kGo +
              Repeat("(if (eq? a b) nil (print 1))", 50));
  while (meter.output.empty()) meter.Step();
  int slices = 0;
  while (meter.Step()) ++slices;
  EXPECT_EQ(slices, 50);
}

TEST(Costs, ATreeThatSharesItsSubtreesHasALimitedHeight) {
  const std::string grow =
      "(def (grow tree n) (if n (grow (avl-make-node 1 1 tree tree) (- n 1)) tree))";
  EXPECT_EQ(Output(grow + "(set a (grow nil 64)) (print (avl-height (dict-set a 2 2)))"), "65");
  EXPECT_EQ(Output(grow + "(grow nil 65)"), "!out-of-range");
}

TEST(Costs, YoungCollectionsGoOnAfterALargeRequest) {
  const auto collections = [](const std::string& request, bool collects_while_idle = false) {
    Meter meter(
        "(def (churn n) (if n (churn (car (cons (- n 1) n)))))"
        "(def (grow s) (grow (strcat s s s s s s s s)))" +
            request + kGo + "(churn 1920)",
        std::size_t{256} << 10, kDefaultYoungBytes);
    while (meter.output.empty()) meter.Step();
    if (collects_while_idle) meter.machine.CollectWhileIdle();
    meter.collections = 0;
    meter.Run();
    return meter.collections;
  };
  // 1,920 pairs are ten times the young generation.
  EXPECT_GE(collections(""), 9);
  EXPECT_GE(collections("", true), 9);
  EXPECT_GE(collections("(gc)"), 9);
  EXPECT_GE(collections(R"((catch (grow "a") out-of-memory-exception nil))"), 9);
  EXPECT_GE(collections(R"((stream-read (open-string "a") 65536))"), 9);
}

// Four times the size may cost a little more than four times as much, but not sixteen.
void ExpectNearlyLinear(const std::function<std::string(std::size_t)>& program) {
  const std::int64_t small = Cost("", program(250));
  EXPECT_GT(small, 250);
  EXPECT_LT(Cost("", program(1000)), 6 * small) << program(2);
}

TEST(Costs, PeekingAtAQueueIsCheapHoweverItWasBuilt) {
  for (const std::string take : {"q", "(cdr (queue-remove q))"}) {
    ExpectNearlyLinear([&](std::size_t count) {
      return "(def (fill q n) (if n (fill (queue-add q n) (- n 1)) q))"
             "(def (peek q n) (if n (do (queue-remove q) (peek q (- n 1)))))"
             "(set n " +
             std::to_string(count) +
             ") (set q (fill (queue-make) 2))"
             "(peek (fill " +
             take + " n) n) (peek (fill (queue-make) n) n)";
    });
  }
}

TEST(Costs, SchedulingThreadsIsNotQuadratic) {
  for (const std::string thread :
       {"(do (sleep (+ 1 #)) (sleep 5))", "(do (sleep 1) (sleep 1))",
        "(do (channel-receive #) (channel-send (+ # 1) 0))",
        "(do (channel-receive 0 900000) (sleep 1) (channel-send 0 0))"}) {
    ExpectNearlyLinear([&](std::size_t count) {
      return "(run-threads " + Repeat(thread, count) + "(channel-send 0 0))";
    });
  }
}

TEST(Costs, SchedulingMachinesIsNotQuadratic) {
  ExpectNearlyLinear([](std::size_t count) {
    return "(set n " + std::to_string(count) + R"()
        (def (state i msg) (if (= i n) (throw stop) (sm-wait i nil nil nil)))
        (def (add all i)
          (if i (add (dict-set all i (sm-machine i state i nil nil (* i 2000))) (- i 1)) all))
        (catch (sm-run-machines (add nil n) (queue-make)) stop nil))";
  });
  ExpectNearlyLinear([](std::size_t count) {
    return "(def (step shared) (dict-set shared 'stop (> (clock) 3)))"
           "(run-round-robin (list " +
           Repeat("step ", count) + ") nil 1)";
  });
}

}  // namespace
}  // namespace hh::compiler::testing
