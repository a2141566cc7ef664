#include <algorithm>
#include <cstdio>
#include <new>
#include <weft/algorithms/distributed/ranks/call_log.hpp>

namespace weft::detail::mpi {

namespace {

RankFailure mismatch_of(const Note& question, int rank, const Intent::Digests& own,
                        const std::string& own_text, const char* arguments) {
  struct Side {
    std::string rank, text;
  };
  Side low{std::to_string(rank), own_text}, high{std::to_string(question.sender), question.about.text};
  if (question.sender < rank) std::swap(low, high);
  const bool same_operation = own.operation == question.digests.operation;
  const bool shapes_differ = same_operation && own.shape != question.digests.shape;

  std::string text = "the ranks disagree about a collective call. ";
  if (low.text != high.text) {
    text += "On rank " + low.rank + " it is " + low.text + ", but on rank " + high.rank + " " + high.text;
  } else {
    text += "On the ranks " + low.rank + " and " + high.rank + " it is " + low.text +
            ", but with different " +
            (shapes_differ          ? "types or splits"
             : arguments == nullptr ? "objects of that kind"
                                    : std::string(arguments) + " or objects");
  }
  text += shapes_differ ? ". Give every rank the same grids and arrays, with the same types and arguments."
                        : ". Make the same calls on every rank, in the same order and with the same objects.";
  return {shapes_differ ? RankFailure::shape_mismatch : RankFailure::other, text};
}

}  // namespace

std::string Intent::text() const {
  std::string text = operation_;
  for (int at = 0; at < std::min(count_, most_named); ++at)
    text.append(at == 0 ? " of " : ", ").append(named_[at]->text);
  return count_ > most_named ? text + " and " + std::to_string(count_ - most_named) + " more" : text;
}

RankFailure::RankFailure(Kind of, const std::string& message) : kind(of) {
  message.copy(text, sizeof text - 1);
}

RankFailure RankFailure::current(int rank) {
  const std::string start = "on rank " + std::to_string(rank) + ": ";
  try {
    throw;
  } catch (const WrongDevice& error) {
    return {wrong_device, start + error.what()};
  } catch (const ShapeMismatch& error) {
    return {shape_mismatch, start + error.what()};
  } catch (const OutOfMemory& error) {
    return {out_of_memory, start + error.what()};
  } catch (const std::bad_alloc& error) {
    return {out_of_memory, start + error.what()};
  } catch (const KernelFault& error) {
    return {kernel_fault, start + error.what()};
  } catch (const DeviceLost& error) {
    return {device_lost, start + error.what()};
  } catch (const std::exception& error) {
    return {other, start + error.what()};
  } catch (...) {
    return {other, start + "something was thrown that is no std::exception."};
  }
}

void RankFailure::raise() const {
  switch (kind) {
    case wrong_device:
      throw WrongDevice(text);
    case shape_mismatch:
      throw ShapeMismatch(text);
    case out_of_memory:
      throw OutOfMemory(text);
    case kernel_fault:
      throw KernelFault(text);
    case device_lost:
      throw DeviceLost(text);
    default:
      throw Error(text);
  }
}

void CallLog::take(const Note& note) {
  if (note.kind == Note::question) return questions_.push_back(note);
  std::erase_if(alarms_, [&](const Note& old) { return old.number <= count_ - length; });
  if (alarm_for(note.number, note.number) == nullptr) alarms_.push_back(note);
}

const Note* CallLog::alarm_for(Index first, Index last) const {
  const auto found = std::ranges::find_if(
      alarms_, [&](const Note& note) { return note.number >= first && note.number <= last; });
  return found == alarms_.end() ? nullptr : &*found;
}

std::optional<Note> CallLog::find_mismatch(int rank, const Intent* latest) {
  const auto is_settled = [&](const Note& question) {
    if (alarm_for(question.first, question.number) != nullptr) return true;
    return question.number <= count_ &&
           (question.number <= count_ - length ||
            entries_[question.number % length].digests.whole() == question.digests.whole());
  };
  std::erase_if(questions_, is_settled);
  for (Note note : questions_) {
    if (note.number > count_) continue;
    const Entry& own = entries_[note.number % length];
    const bool is_latest = latest != nullptr && note.number == count_;
    note.about = mismatch_of(note, rank, own.digests, is_latest ? latest->text() : own.operation,
                             is_latest ? latest->arguments() : nullptr);
    note.kind = Note::alarm;
    take(note);
    return note;
  }
  return {};
}

std::string CallLog::reason_to_end(int rank) const {
  if (questions_.empty()) return {};
  const Note& question = questions_.front();
  const std::string error = latest_error();
  return "rank " + std::to_string(rank) + " is leaving MPI while rank " + std::to_string(question.sender) +
         " waits for it in " + question.about.text + ", so the job ends. " +
         (error.empty() ? "Make the same collective calls on every rank." : "Its latest error was: " + error);
}

}  // namespace weft::detail::mpi
