"""`python -m whyload`."""

import os
import signal
import sys

from whyload import command, main

try:
    # Becoming the executable lets signals reach it, but under `%run` this process is the user's session.
    if os.name == "posix" and sys.stdout is sys.__stdout__ and "IPython" not in sys.modules:
        words = command(sys.argv[1:])
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execv(words[0], words)
    sys.exit(main(sys.argv[1:]))
except OSError as error:
    sys.stderr.write("whyload: {}\n".format(error))
    sys.exit(2)
