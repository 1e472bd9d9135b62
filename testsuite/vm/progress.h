/* One line of progress on standard error, if that is a terminal and the run is long. */
#ifndef PROGRESS_H
#define PROGRESS_H

void progress_enable(void);
void progress_disable(void);

/* Cheap enough to call thousands of times a second. */
__attribute__((format(printf, 1, 2))) void progress_show(const char *format, ...);
void progress_clear(void);

#endif
