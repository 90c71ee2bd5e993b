/* The general rules are enough for Apple's builds. */
#include "plan/advice.h"

const struct vendor_advice advice_of_apple = {0};
