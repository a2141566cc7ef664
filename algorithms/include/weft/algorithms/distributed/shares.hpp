// A rank's share of a plain array, and of a file. Nothing here needs MPI.
#pragma once

#include <functional>
#include <weft/algorithms/layer/hold.hpp>

namespace weft::detail::mpi {

// What is this rank's of an array that broadcasts to the whole of `subject`, with indices from 0. Throws
// ShapeMismatch if it does not.
Operand share_of(const char* operation, Operand array, const Domain& whole, const Domain& mine,
                 const std::string& subject);

// Moves `count` elements that follow each other in a file, from its element number `first` on.
using MoveRun = std::function<void(Index first, Index count, std::byte* elements)>;

enum class FileUse : std::uint8_t { write, check, read };

// Calls `move` for each run that this rank's cells have in a file of the whole, which has the last index
// fastest. They pass through a buffer of a few MiB on the host, unless they lie there without gaps. To check
// is to read, and to leave the cells alone.
void for_runs(FileUse use, const Operand& cells, const Domain& whole, const Domain& mine,
              const MoveRun& move);

}  // namespace weft::detail::mpi
