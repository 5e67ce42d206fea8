#include <gtest/gtest.h>

extern "C" {
extern volatile int calibration;
int c_idioms(int count);
double c_hypotenuse(double a, double b);
void c_format(char* text, long long wide, double real);
void c_assert_positive(int number);
int twice(int number);
int thrice(int number);
}

TEST(C, Idioms) { EXPECT_EQ(c_idioms(4), 113); }
TEST(C, Mathematics) { EXPECT_DOUBLE_EQ(c_hypotenuse(3, 4), 5); }
TEST(C, OwnSection) { EXPECT_EQ(+calibration, 1234); }
TEST(C, Asserts) { c_assert_positive(-1); }
TEST(C, Formats) {
  char text[40];
  c_format(text, -5000000000, 2.5);
  EXPECT_STREQ(text, "-5000000000 2.50");
}
TEST(Assembler, Runs) {
  EXPECT_EQ(twice(21), 42);
#if __ARM_ARCH_PROFILE == 'M'
  EXPECT_EQ(thrice(5), 15);
#endif
}
