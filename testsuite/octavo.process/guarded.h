#ifndef GUARDED_H
#define GUARDED_H

void guarded_work(void);

#endif
