/* The general rules are enough for AMD's builds. */
#include "plan/advice.h"

const struct vendor_advice advice_of_amd = {0};
