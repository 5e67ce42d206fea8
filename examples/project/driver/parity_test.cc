#include "parity.h"

#include <gtest/gtest.h>

TEST(Parity, AnOddNumberOfOnesGetsOneMore) { EXPECT_EQ(WithEvenParity('C'), 0xC3); }

TEST(Parity, AnEvenNumberIsLeftAlone) { EXPECT_EQ(WithEvenParity('A'), 'A'); }
