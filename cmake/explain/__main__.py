"""The compiler launcher of -DWEFT_EXPLAIN=ON: explain COMPILER_ID SKIPPED [LAUNCHER...] COMPILER ARGUMENTS...

It runs the command as it is. Then it compiles the file again, without the SKIPPED words of other launchers and with
the compiler's records on, and prints a line for each kernel.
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


def without_outputs(command: list[str]) -> list[str]:
    kept = []
    words = iter(command)
    for word in words:
        if word in ("-o", "-MF", "-MT", "-MQ"):
            next(words)
        elif not re.fullmatch(r"-c|-MM?D|-flto(=.*)?", word):
            kept.append(word)
    return kept


def explain(is_gcc: bool, command: list[str]) -> list[str]:
    levels = [word for word in command if word.startswith("-O")]
    if not levels or levels[-1] in ("-O0", "-Og"):
        source = Path(command[-1]).name
        return [f"{source}: it is not optimised, so every kernel is scalar. Set -DCMAKE_BUILD_TYPE=Release."]
    flags, read = (read_gcc.FLAGS, read_gcc.read) if is_gcc else (read_clang.FLAGS, read_clang.read)
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "kernels.s"
        subprocess.run([*without_outputs(command), *flags, "-w", "-S", "-o", str(output)], check=True)
        text = output.read_text(errors="replace")
        without_fma = platform.machine() == "x86_64" and not any(re.match("-march=|-mfma", word) for word in command)
        return verdicts.report(read(Path(folder)), assembly.read(text), without_fma)


def main() -> int:
    compiler_id, skipped, *command = sys.argv[1:]
    status = subprocess.run(command, check=False).returncode
    # Only a file that holds kernels has this flag.
    if status == 0 and "-DWEFT_DETAIL_EXPLAIN" in command:
        for line in explain(compiler_id == "GNU", command[int(skipped) :]):
            print(line)
    return status


if __name__ == "__main__":
    sys.exit(main())
