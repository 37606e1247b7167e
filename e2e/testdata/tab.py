"""tab.py SHELL LINE types a line and a Tab into a real shell, and prints the arguments that the line then has.

The completion scripts are in $COMPLETIONS.
"""

import os
import pty
import re
import signal
import sys

shell, line = sys.argv[1:]
flags, setup = {
    "bash": (["--norc"], "source /usr/share/bash-completion/bash_completion; source $COMPLETIONS/weft.bash"),
    "zsh": (["-f"], "fpath+=($COMPLETIONS); autoload compinit; compinit -u -D; bindkey -e"),
    "fish": (["--no-config"], "source $COMPLETIONS/weft.fish"),
}[shell]

signal.alarm(60)
pid, terminal = pty.fork()
if pid == 0:
    os.execvpe(shell, [shell, *flags, "-i"], {**os.environ, "TERM": "xterm"})


def printed(keys: str) -> str:
    """Types keys, and returns what the printf that they end in prints."""
    os.write(terminal, keys.encode())
    screen = b""
    while not (found := re.search(rb"((?:<<[^%<>]*>>)+)", screen)) or not screen[found.end() :].strip(b"<"):
        screen += os.read(terminal, 4096)
    return " ".join(re.findall(r"<<(.*?)>>", found[1].decode()))


printed(f"{setup}; printf '<<%s>>' ready\r")
print(printed(f"{line}\t\x01printf '<<%s>>' \r").removeprefix("weft "))
os.kill(pid, signal.SIGKILL)
os.waitpid(pid, 0)
