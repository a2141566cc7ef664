"""The compiler launcher of -DWEFT_EXPLAIN=ON: explain COMPILER_ID SKIPPED [LAUNCHER...] COMPILER ARGUMENTS...

It runs the command as it is. Meanwhile it compiles the file again, without the SKIPPED words of other launchers and
with the compiler's records on, and then prints a line for each kernel.
"""

import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import assembly
import read_clang
import read_gcc
import verdicts
from remedies import Build


def without_outputs(command: list[str]) -> list[str]:
    kept = []
    words = iter(command)
    for word in words:
        if word in ("-o", "-MF", "-MT", "-MQ"):
            next(words)
        elif not re.fullmatch(r"-c|-MM?D|-flto(=.*)?", word):
            kept.append(word)
    return kept


def compile_and_explain(is_gcc: bool, command: list[str], skipped: int) -> int:
    flags, read = (read_gcc.FLAGS, read_gcc.read) if is_gcc else (read_clang.FLAGS, read_clang.read)
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "kernels.s"
        again = [*without_outputs(command[skipped:]), *flags, "-w", "-S", "-o", str(output)]
        with subprocess.Popen(command) as compiler:
            recorded = subprocess.run(again, check=False, capture_output=True, text=True, errors="replace")
        if compiler.returncode != 0:
            return compiler.returncode
        if recorded.returncode != 0:
            print(f"{Path(command[-1]).name}: WEFT_EXPLAIN could not compile it with records:\n{recorded.stderr}")
            return recorded.returncode
        without_fma = platform.machine() == "x86_64" and not any(re.match("-march=|-mfma", word) for word in command)
        loops = assembly.read(output.read_text(errors="replace"))
        for line in verdicts.report(read(Path(folder)), loops, Build(is_gcc, without_fma)):
            print(line)
    return 0


def main() -> int:
    compiler_id, skipped, *command = sys.argv[1:]
    # Only a file that holds kernels has this flag.
    if "-DWEFT_DETAIL_EXPLAIN" in command:
        levels = [word for word in command if word.startswith("-O")]
        if levels and levels[-1] not in ("-O0", "-Og"):
            return compile_and_explain(compiler_id == "GNU", command, int(skipped))
        print(
            f"{Path(command[-1]).name}: it is not optimised, so every kernel is scalar. Set -DCMAKE_BUILD_TYPE=Release."
        )
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
