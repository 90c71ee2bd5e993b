"""On any system: the whyload that the arguments start must agree with this Python about what imports."""

import shutil
import subprocess
import sys

whyload = [shutil.which(sys.argv[1]) or sys.argv[1], *sys.argv[2:], "--python", sys.executable]
disagreements = []
for module in "ssl", "sqlite3", "ctypes", "numpy", "not_installed":
    real = [sys.executable, "-c", f"import {module}"]
    expected = subprocess.call(real)
    for words in ["check", module], ["test", module], ["run", "--", *real]:
        if subprocess.call(whyload + words) != expected:
            disagreements.append(" ".join(words))
sys.exit(f"whyload and Python disagree on: {disagreements}" if disagreements else 0)
