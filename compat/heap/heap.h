/* The octavo heap command. */
#ifndef HEAP_H
#define HEAP_H

/* argv[0] is "heap". Returns the exit status. */
int heap_main(int argc, char **argv);

#endif
