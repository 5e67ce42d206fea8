/* C that is not C++, and the parts of the C library that drivers use. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof('a') == sizeof(int), "this is compiled as C");

static const int squares[] = {[3] = 9, [1] = 1, [2] = 4};
__attribute__((section(".calibration"))) volatile int calibration = 1234;

int c_idioms(int count) {
  int unused;
  int class[count];
  int *restrict new = malloc(sizeof class);
  memcpy(new, (int[]){0, 1, 2, 3}, sizeof class);
  const int sum = squares[new[2]] + squares[new[3]] + _Generic(1.0f, float : 100, default : 0);
  free(new);
  return sum;
}

double c_hypotenuse(double a, double b) { return sqrt(pow(a, 2) + b * b) * sin(M_PI / 2); }

void c_format(char *text, long long wide, double real) { sprintf(text, "%lld %.2f", wide, real); }

void c_assert_positive(int number) { assert(number > 0); }
