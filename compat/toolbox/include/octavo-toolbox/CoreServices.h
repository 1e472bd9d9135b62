/* What octavo-toolbox adds to <Carbon.h>. */
#ifndef OCTAVO_TOOLBOX_CORESERVICES_H
#define OCTAVO_TOOLBOX_CORESERVICES_H

#include <Events.h>
#include <Folders.h>
#include <PLStringFuncs.h>
#include <Resources.h>
#include <Timer.h>

#endif
