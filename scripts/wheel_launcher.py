#!python
"""The `ulplab` command of the wheel. It replaces itself with the program, which lies beside its libraries.

auditwheel writes a launcher too, but that one does not find the program after `pip install --user` or
`--target`, and it leaves the signals ignored that Python ignores.
"""

import os
import signal
import sys

# Importing pathlib would slow the start of every command.
# ruff: noqa: PTH110, PTH118

for number in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(number, signal.SIG_DFL)
for folder in sys.path:
    program = os.path.join(folder, "ulplab.scripts", "ulplab")
    if os.path.exists(program):
        os.execv(program, sys.argv)
print(f"ulplab: {sys.executable} does not find the package; install it, or set PYTHONPATH", file=sys.stderr)
sys.exit(2)
