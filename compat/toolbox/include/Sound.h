/* Of the Sound Manager, the beep. */
#ifndef __SOUND__
#define __SOUND__

#include <OSUtils.h>

#endif
