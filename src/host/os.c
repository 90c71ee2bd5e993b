/* What every system shares. */
#include "host/os.h"

const char *file_error_text(enum file_error error)
{
    static const char *const texts[] = {
        [FILE_OK] = "no error",
        [FILE_ABSENT] = "no such file or directory",
        [FILE_DENIED] = "permission denied",
        [FILE_LOOP] = "its links go round in a loop",
        [FILE_IS_DIRECTORY] = "it is a directory",
        [FILE_IS_SPECIAL] = "it is a pipe, socket or device, not a file",
        [FILE_TOO_LARGE] = "it is larger than whyload reads",
        [FILE_NO_MEANS] = "whyload has too little memory or too few descriptors to read it; see `ulimit -v` and `-n`",
        [FILE_IO_ERROR] = "it could not be read",
    };
    return texts[error];
}
