/* Memory that has been handed out need not have been touched, and sandboxes forbid asking the
 * kernel. But a page that holds more than zeros has been. The caller owns the range. */
#ifndef OCT_CONTENTS_H
#define OCT_CONTENTS_H

#include "base/base.h"

/* Zeroes the range, without making pages resident that seem not to be. */
void oct_clear(char *start, size_t size);

#endif
