// Grids and distributed arrays to and from one ordinary .npy file, in which each rank does its own cells.
#pragma once

#include <weft/algorithms/distributed/expressions.hpp>
#include <weft/algorithms/npy/arrays.hpp>

namespace weft {

namespace detail::mpi {

inline void check_file(int status, const std::string& path) {
  if (status == MPI_SUCCESS) return;
  throw Error("write_npy: cannot write '" + path + "': " + error_text(status) +
              "; it needs a writable folder with room for a second copy");
}

// The writes are independent: a collective one that fails on one rank can leave the others waiting.
inline void write_runs(MPI_File file, const std::string& path, Index start, const Ownership& own,
                       const Operand& cells) {
  const auto size = static_cast<Index>(cells.element_size);
  for_runs(FileUse::write, cells, own.whole, own.mine,
           [&](Index first, Index count, const std::byte* elements) {
             for (Index done = 0; done < count * size;) {
               const auto length =
                   static_cast<int>(weft::min(count * size - done, own.network->options.chunk_bytes));
               MPI_Status status;
               check_file(MPI_File_write_at(file, start + first * size + done, elements + done, length,
                                            MPI_BYTE, &status),
                          path);
               // Open MPI reports a full disk only by the count.
               int written = 0;
               MPI_Get_count(&status, MPI_BYTE, &written);
               check_file(written == length ? MPI_SUCCESS : MPI_ERR_IO, path);
               done += length;
             }
           });
}

inline void write_file(const std::string& path, const Ownership& own, const Operand& cells,
                       const npy::Header& header) {
  before_waiting("write_npy");
  const Intent intent = Intent("write_npy").on(own.identity).with("paths", digest_of(path));
  collectively(*own.network, intent, [&](CollectiveCall& call) {
    std::optional<npy::SharedOutput> output;
    if (own.network->rank() == 0) call.attempt([&] { output.emplace(path, header); });
    std::string temporary = output ? output->temporary() : "";
    std::size_t length = temporary.size();
    call.broadcast(&length, sizeof length, 0);
    temporary.resize(length);
    call.broadcast(temporary.data(), length, 0);
    call.together([&] { npy::SharedOutput::require_writable(temporary, path); });

    // MPI's collective calls may block, as every rank is known to reach them.
    MPI_File file = MPI_FILE_NULL;
    const int opened = MPI_File_open(own.network->channel->handle(), temporary.c_str(), MPI_MODE_WRONLY,
                                     MPI_INFO_NULL, &file);
    call.together([&] { check_file(opened, path); });
    call.attempt([&] {
      check_file(MPI_File_set_errhandler(file, MPI_ERRORS_RETURN), path);
      write_runs(file, path, std::ssize(npy::header_text(header)), own, cells);
    });
    const int synced = MPI_File_sync(file), closed = MPI_File_close(&file);
    call.together([&] { check_file(synced != MPI_SUCCESS ? synced : closed, path); });
    call.together([&] {
      if (output) output->commit();
    });
  });
}

inline void read_file(const std::string& path, const Ownership& own, Operand cells,
                      const npy::Header& element) {
  before_waiting("read_npy");
  const Intent intent = Intent("read_npy").on(own.identity).with("paths", digest_of(path));
  collectively(*own.network, intent, [&](CollectiveCall& call) {
    std::optional<npy::Reader> reader;
    Domain whole = own.whole, mine = own.mine;
    const auto read = [&](FileUse use) {
      for_runs(use, cells, whole, mine,
               [&](Index first, Index count, std::byte* elements) { reader->read(first, count, elements); });
    };
    call.together([&] {
      reader.emplace(path, whole.rank, element);
      reader->require_extents(whole.extents);
      if (reader->header().fortran_order) {
        cells = expressions::with_axes_reversed(cells);
        for (Index* const numbers : {whole.extents, mine.origin, mine.extents})
          std::reverse(numbers, numbers + whole.rank);
      }
      if (reader->header().type != element.type) read(FileUse::check);
    });
    call.together([&] { read(FileUse::read); });
  });
}

}  // namespace detail::mpi

/// Writes the file that one plain array of the whole extents would give, in a folder that all ranks see. A
/// file that exists is replaced only when every rank has succeeded.
template <detail::mpi::GridOrArray Object>
void write_npy(const std::string& path, const Object& object) {
  using namespace detail;
  const Operand cells(mpi::cells_of(object), true);
  mpi::write_file(path, mpi::ownership_of(object), cells,
                  npy::header_of<typename Object::value_type>(object.extents().values, Object::rank));
}

/// Reads a file of the whole extents, whoever wrote it. The halos stay as they are, and so do the cells if
/// the file is refused.
template <detail::mpi::GridOrArray Object>
void read_npy(const std::string& path, const Object& object) {
  using namespace detail;
  const auto cells = mpi::cells_of(object);
  require_writable<decltype(cells)>();
  mpi::read_file(path, mpi::ownership_of(object), Operand(cells),
                 npy::header_of<typename Object::value_type>());
  note_output<typename Object::value_type>(view_of(cells));
}

}  // namespace weft
