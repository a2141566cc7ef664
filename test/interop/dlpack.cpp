#include <complex>
#include <thread>
#include <weft/dlpack.hpp>

#include "../suite/support.hpp"

using support::contains;
using support::counting;
using support::message_of;
using weft::Array;
using weft::Index;

namespace {

// Another library's 3 x 4 floats, which start two elements into its memory.
template <class M = DLManagedTensor>
struct Produced {
  Produced() {
    managed.dl_tensor = {values.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, 2 * sizeof(float)};
    managed.manager_ctx = this;
    managed.deleter = [](M* self) { ++static_cast<Produced*>(self->manager_ctx)->deletions; };
  }
  Produced(const Produced&) = delete;
  Produced& operator=(const Produced&) = delete;
  ~Produced() = default;

  M* with_strides(std::int64_t down, std::int64_t across) {
    strides[0] = down;
    strides[1] = across;
    managed.dl_tensor.strides = strides;
    return &managed;
  }

  std::vector<float> values = counting<float>(30);
  std::int64_t shape[2] = {3, 4}, strides[2] = {};
  M managed{};
  int deletions = 0;
};

template <class T>
void check_type(int code, int bits, int lanes = 1) {
  DLManagedTensor* const managed = weft::to_dlpack(Array<T>(weft::host(), 2));
  const DLDataType type = managed->dl_tensor.dtype;
  CHECK(std::vector<int>{type.code, type.bits, type.lanes} == std::vector{code, bits, lanes});
  CHECK(weft::from_dlpack<T>(managed).size() == 2);
}

// No other library knows the checked back end's devices.
constexpr bool shares_as_host_memory = std::string_view(weft::backend_name) == "checked";

void add_one(const weft::Queue& queue, const Array<float>& a) {
  weft::for_each(queue, a.size(), WEFT_KERNEL(Index i) { a(i) += 1; });
}

#ifdef DLPACK_MAJOR_VERSION
constexpr bool has_versions = true;

void check_versions() {
  Produced<DLManagedTensorVersioned> tensor;
  tensor.managed.version = {DLPACK_MAJOR_VERSION + 1, 0};
  CHECK(contains(message_of([&] { weft::from_dlpack<float, 2>(&tensor.managed); }), "is of DLPack 2"));
  tensor.managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION + 1};
  tensor.managed.flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  CHECK(contains(message_of([&] { weft::from_dlpack<float, 2>(&tensor.managed); }), "is read-only"));
  CHECK(tensor.deletions == 0);

  auto* const again =
      weft::to_dlpack<DLManagedTensorVersioned>(weft::from_dlpack<const float, 2>(&tensor.managed));
  CHECK(again->flags == DLPACK_FLAG_BITMASK_READ_ONLY);
  CHECK(again->version.major == DLPACK_MAJOR_VERSION);
  again->deleter(again);
  CHECK(tensor.deletions == 1);
}
#else
constexpr bool has_versions = false;
void check_versions() {}
#endif

}  // namespace

TEST_CASE("a tensor without strides is row-major from its offset, and its last handle calls the deleter") {
  Produced tensor;
  Array<float, 2> a = weft::from_dlpack<float, 2>(&tensor.managed, "a");
  CHECK(a.data() == tensor.values.data() + 2);
  CHECK(a(2, 3) == 13);
  Array<float> row = a.slice(1, weft::all);
  a = {};
  CHECK(tensor.deletions == 0);
  std::thread([&] { row = {}; }).join();
  CHECK(tensor.deletions == 1);

  tensor.managed.deleter = nullptr;
  CHECK(weft::from_dlpack<float, 2>(&tensor.managed)(0, 0) == 2);
}

TEST_CASE("a layout needs only its fast stride") {
  Produced tensor;
  CHECK(weft::from_dlpack<float, 2>(tensor.with_strides(8, 1))(2, 3) == 21);
  CHECK(weft::from_dlpack<float, 2, weft::ColMajor>(tensor.with_strides(1, 5))(2, 3) == 19);
  CHECK(weft::from_dlpack<float, 2, weft::Strided>(tensor.with_strides(9, 2))(2, 3) == 26);
  const auto repeated = weft::from_dlpack<float, 2>(tensor.with_strides(0, 1));
  CHECK(repeated(2, 3) == 5);
  CHECK(contains(message_of([&] { weft::copy(repeated, Array<float, 2>(weft::host(), 3, 4)); }),
                 "several indices one element"));
  tensor.shape[1] = 1;
  CHECK(weft::from_dlpack<float, 2>(tensor.with_strides(1, -7)).is_contiguous());
}

TEST_CASE("a refused tensor stays the caller's") {
  Produced tensor;
  DLManagedTensor* const managed = &tensor.managed;
  const auto refusal = [&] { return message_of([&] { weft::from_dlpack<float, 2>(managed, "x"); }); };
  CHECK(contains(message_of([&] { weft::from_dlpack<double, 2>(managed); }),
                 "holds 4-byte reals, but 8-byte reals"));
  CHECK(contains(message_of([&] { weft::from_dlpack<int, 2>(managed); }), "but 4-byte integers"));
  CHECK(contains(message_of([&] { weft::from_dlpack<float, 3>(managed); }), "has rank 2, but rank 3"));
  tensor.with_strides(4, -1);
  CHECK(contains(refusal(), "tensor 'x' has the stride -1 on axis 1"));
  tensor.with_strides(1, 3);
  CHECK(contains(refusal(), "the stride 3 on axis 1, but weft::RowMajor needs 1"));
  tensor.with_strides(4, 1)->dl_tensor.byte_offset = 3;
  CHECK(contains(refusal(), "multiple of 4 bytes"));
  managed->dl_tensor.byte_offset = 0;
  managed->dl_tensor.device = {kDLCUDA, 99};
  CHECK(contains(refusal(), "lives on CUDA device 99"));
  managed->dl_tensor.device = {kDLCPU, 0};
  tensor.shape[0] = -3;
  CHECK(contains(refusal(), "negative"));
  CHECK(contains(message_of([] { weft::from_dlpack<float>(static_cast<DLManagedTensor*>(nullptr)); }),
                 "null pointer"));
  CHECK(tensor.deletions == 0);
}

TEST_CASE("each element type has DLPack's code") {
  check_type<std::int8_t>(kDLInt, 8);
  check_type<std::uint64_t>(kDLUInt, 64);
  check_type<weft::Complex<float>>(5, 64);
  check_type<std::complex<double>>(5, 128);
  check_type<bool>(6, 8);
  check_type<weft::Vec<float, 3>>(kDLFloat, 32, 3);
}

TEST_CASE("an exported array lives until the deleter is called, and comes back as itself") {
  const std::size_t before = weft::memory_info().live;
  DLManagedTensor* const managed =
      weft::to_dlpack(weft::from_host(counting<float>(12), 3, 4).slice(weft::all, weft::StepSpan{1, 4, 2}));
  const DLTensor& tensor = managed->dl_tensor;
  const std::string_view backend = weft::backend_name;
  CHECK(tensor.device.device_type == (!support::on_device() ? kDLCPU
                                      : backend == "cuda"   ? kDLCUDA
                                      : backend == "hip"    ? kDLROCM
                                                            : kDLExtDev));
  CHECK(std::vector(tensor.shape, tensor.shape + 2) == std::vector<std::int64_t>{3, 2});
  CHECK(std::vector(tensor.strides, tensor.strides + 2) == std::vector<std::int64_t>{4, 2});
  CHECK(weft::memory_info().live > before);
  CHECK(weft::to_vector(weft::from_dlpack<float, 2, weft::Strided>(managed)) ==
        std::vector<float>{1, 3, 5, 7, 9, 11});
  CHECK(weft::memory_info().live == before);

  for (const Array<float>& shared : {Array<float>(weft::pinned, 3), Array<float>(weft::unified, 3)}) {
    const Array<float> again = weft::from_dlpack<float>(weft::to_dlpack(shared));
    add_one(weft::current_queue(shares_as_host_memory ? weft::host() : weft::current_device()), again);
    CHECK(weft::to_vector(again) == std::vector<float>(3, 1));
  }
}

// A simulated stream runs only when something waits for it, as a slow kernel would.
TEST_CASE("the consumer's queue sees the values of a kernel that has not run yet") {
  const weft::Queue producer, consumer, third;
  const Array<float> a(1000);
  add_one(producer, a);
  DLManagedTensor* const managed = weft::to_dlpack(consumer, a);
  add_one(consumer, weft::wrap(a.device(), static_cast<float*>(managed->dl_tensor.data), 1000));
  const Array<float> imported = weft::from_dlpack<float>(consumer, managed);
  add_one(third, imported);
  CHECK(weft::to_vector(imported) == std::vector<float>(1000, 3));
}

TEST_CASE_IF("another thread frees a tensor that went to a per-thread stream, after that stream's work",
             support::on_device() && !shares_as_host_memory, "a GPU") {
  void* const per_thread = reinterpret_cast<void*>(2);  // in CUDA and HIP alike
  const weft::Queue consumer = weft::Queue::adopt(weft::current_device(), per_thread);
  const std::size_t before = weft::memory_info().live;
  DLManagedTensor* const managed = weft::to_dlpack(consumer, Array<float>(1000));
  add_one(consumer, weft::wrap(consumer.device(), static_cast<float*>(managed->dl_tensor.data), 1000));
  std::thread([&] { managed->deleter(managed); }).join();
  CHECK(weft::memory_info().live == before);
  const Array<float> next(1000);
  weft::wait(next);
  consumer.wait();
  CHECK(weft::to_vector(next) == std::vector<float>(1000, 0));
}

TEST_CASE_IF("pinned memory follows its producer's queue too", !shares_as_host_memory, "another back end") {
  const weft::Queue queue;
  const Array<float> pinned(weft::pinned, 3);
  add_one(queue, pinned);
  CHECK(weft::to_vector(weft::from_dlpack<float>(queue, weft::to_dlpack(queue, pinned))) ==
        std::vector<float>(3, 1));
}

TEST_CASE_IF("the versioned structure has its version and flags read", has_versions,
             "the header of DLPack 1") {
  check_versions();
}
