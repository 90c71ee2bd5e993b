/* The general rules are enough for Intel's builds. */
#include "plan/advice.h"

const struct vendor_advice advice_of_intel = {0};
