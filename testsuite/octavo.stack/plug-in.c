/* Built twice, with NAME as first and as other. */
#ifndef NAME
#define NAME first
#endif

void *NAME(void *(*call)(void));

void *NAME(void *(*call)(void))
{
    void *volatile result = call();

    return result;
}
