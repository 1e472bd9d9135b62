# OCT_ARG_SWITCH(FEATURE, DEFAULT, FLAG, HELP)
# Like AC_ARG_ENABLE, but leaves enable_FEATURE as yes or no and refuses any other value.
AC_DEFUN([OCT_ARG_SWITCH],
[AC_ARG_ENABLE([$1], [AS_HELP_STRING([$3], [$4])],
               [AS_CASE([$enableval], [yes|no], [],
                        [AC_MSG_ERROR([--enable-$1 takes yes or no, not '$enableval'])])],
               [AS_TR_SH([enable_$1])=$2])])

# OCT_REQUIRE_PLAIN_PATHS(VARIABLES)
# Refuses an installation directory that libtool, pkg-config or the linker would split or misread.
AC_DEFUN([OCT_REQUIRE_PLAIN_PATHS],
[for oct_variable in $1; do
  AS_VAR_COPY([oct_directory], [$oct_variable])
  AS_IF([AS_ECHO(["$oct_directory"]) | grep -q '[[[:space:],:;&|<>()*?@%:@"`\'\'']]'],
        [AC_MSG_ERROR([--$oct_variable takes a path without spaces or shell punctuation, not '$oct_directory'])])
done])

# OCT_ADVISE_PATH(DIRECTORY, VARIABLE, SEARCHED)
# Tells the user to add an installation DIRECTORY to VARIABLE, unless the list SEARCHED has it.
AC_DEFUN([OCT_ADVISE_PATH],
[eval "eval \"oct_directory=$1\""
AS_CASE([":$3:"], [*":$oct_directory:"*], [],
        [AS_ECHO(["After installing, add $oct_directory to $2."])])])
