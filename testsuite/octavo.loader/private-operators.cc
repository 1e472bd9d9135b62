// A library with a private copy of the C++ runtime, whose operators call malloc and free.
long *make_in_library()
{
    return new long;
}

void drop_in_library(const long *object)
{
    delete object;
}
