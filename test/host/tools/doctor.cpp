#include <doctest/doctest.h>

#include <weft/core/checkup.hpp>

namespace {

using weft::Checkup;

Checkup healthy_cpu() {
  return {.build = {.backend = "openmp", .compiler = "g++ 12", .vectors = "AVX2"},
          .processor = {.vectors = "AVX2", .cores = 40, .allowed_cores = 40, .threads = 40},
          .devices = {{.name = "host", .memory = {.others = 60, .total = 100}}},
          .kernels_run = true};
}

Checkup healthy_gpu() {
  Checkup facts = healthy_cpu();
  facts.build.backend = "cuda";
  facts.build.has_devices = true;
  facts.gpus = {.nvidia_installed = 1,
                .amd_installed = 1,
                .usable = 1,
                .driver_version = "13.0",
                .runtime_version = "13.0",
                .compiled_architectures = "sm_80"};
  facts.devices.push_back({.number = 0,
                           .name = "device 0 (card)",
                           .architecture = "sm_80",
                           .memory = {.others = 5, .total = 100}});
  return facts;
}

void check_problem(const Checkup& facts, const std::string& id, const char* what, const char* remedy) {
  const std::vector<Checkup::Problem> problems = facts.problems();
  INFO(facts.text());
  REQUIRE(problems.size() == 1);
  CHECK(problems[0].id == id);
  CHECK(problems[0].what.find(what) != std::string::npos);
  CHECK(problems[0].remedy.find(remedy) != std::string::npos);
  CHECK(facts.json().find(R"({"id": ")" + id) != std::string::npos);
}

}  // namespace

TEST_CASE("the doctor finds nothing wrong with a healthy machine") {
  CHECK(healthy_cpu().text().ends_with("Kernels run. No problems found.\n"));
  CHECK(healthy_cpu().text().find("-DWEFT_EXPLAIN=ON") != std::string::npos);
  CHECK(healthy_gpu().problems().empty());
  Checkup facts = healthy_cpu();
  facts.processor.threads = 20;  // one for each physical core
  CHECK(facts.problems().empty());
  facts.processor = {.cores = 40, .allowed_cores = 1, .threads = 1, .one_of_several_ranks = true};
  CHECK(facts.problems().empty());
}

TEST_CASE("the doctor diagnoses the build") {
  Checkup facts = healthy_cpu();
  facts.build.optimised = false;
  check_problem(facts, "unoptimised", "The program", "-DCMAKE_BUILD_TYPE=Release");
  facts = healthy_cpu();
  facts.build.file = "force.cpp";
  facts.build.for_size = true;
  check_problem(facts, "optimised-for-size", "kernels of force.cpp", "-O3");
  facts.build.for_size = facts.build.has_kernel_flags = false;
  check_problem(facts, "no-kernel-flags", "force.cpp", "weft_link");
  facts = healthy_cpu();
  facts.build.library_optimised = false;
  check_problem(facts, "unoptimised", "own library", "Release");
  facts = healthy_cpu();
  facts.build.vectors = "SSE2";
  check_problem(facts, "narrow-vectors", "compiled for SSE2, but this processor has AVX2",
                "-DWEFT_ARCH=native");
  facts.build.vectors = "AVX-512";
  check_problem(facts, "missing-vectors", "has only AVX2", "-march=native");
  facts = healthy_cpu();
  facts.build.backend = "checked";
  check_problem(facts, "checked-backend", "slow", "WEFT_BACKEND");
  facts = healthy_cpu();
  facts.gpus.nvidia_installed = 2;
  check_problem(facts, "gpu-not-built-for", "2 NVIDIA GPUs", "-DWEFT_BACKEND=cuda");
  facts.gpus = {.amd_installed = 1};
  check_problem(facts, "gpu-not-built-for", "1 AMD GPU,", "-DWEFT_BACKEND=hip");
}

TEST_CASE("the doctor compares threads with cores") {
  Checkup facts = healthy_cpu();
  facts.processor.core_quota = 4.5;
  check_problem(facts, "too-many-threads", "40 threads share 5 cores, all that the cgroup",
                "OMP_NUM_THREADS=5.");
  facts.processor.allowed_cores = 2;
  check_problem(facts, "too-many-threads", "affinity", "OMP_NUM_THREADS=2.");
  facts = healthy_cpu();
  facts.processor.busy_cores = 29.8;
  check_problem(facts, "cores-busy", "keep 29.8 of the 40 cores busy", "OMP_NUM_THREADS=10.");
  facts = healthy_cpu();
  facts.processor.threads = 5;
  check_problem(facts, "few-threads", "5 threads of 40", "OMP_NUM_THREADS=40.");
  facts.processor.threads = 1;
  check_problem(facts, "one-thread", "one thread of 40 cores", "found OpenMP");
  facts.processor.omp_num_threads = "1";
  check_problem(facts, "one-thread", "OMP_NUM_THREADS=1", "Unset OMP_NUM_THREADS");
  facts.build.backend = "serial";
  check_problem(facts, "one-thread", "serial", "-DWEFT_BACKEND=openmp");
  facts.processor.allowed_cores = 1;
  check_problem(facts, "one-core", "one of the machine's 40 cores", "--bind-to none");
}

TEST_CASE("the doctor diagnoses the driver") {
  Checkup facts = healthy_gpu();
  facts.kernels_run = false;
  facts.gpus = {.why_none = "none was found."};
  check_problem(facts, "no-gpu", "none was found.", "-DWEFT_BACKEND=openmp");
  CHECK(facts.text().find("Kernels CANNOT run. 1 problem:") != std::string::npos);
  facts.gpus.nvidia_installed = 1;
  check_problem(facts, "no-driver", "no GPU to run on", "install its driver");
  facts.gpus.driver_version = "12.4";
  check_problem(facts, "no-gpu", "no GPU to run on", "may see it");
  facts.gpus.runtime_version = "13.0";
  facts.gpus.driver_too_old = true;
  check_problem(facts, "old-driver", "12.4, and the program's runtime is 13.0", "toolkit of version 12");
  facts.gpus = {.sent_to_host = true};
  check_problem(facts, "sent-to-host", "WEFT_DEVICE=host", "Unset");
  facts.start_error = "WEFT_DEVICE is 'x'.";
  check_problem(facts, "cannot-start", "WEFT_DEVICE is 'x'.", "run again");
}

TEST_CASE("the doctor diagnoses each device") {
  Checkup facts = healthy_gpu();
  Checkup::Trial& card = facts.devices.back();
  card.memory.others = 80;
  check_problem(facts, "memory-taken", "80 B of the 100 B on device 0", "nvidia-smi");
  card.memory.others = 0;
  card.error = "it broke\x1b[2J";
  check_problem(facts, "kernel-failed", "on device 0 (card): it broke", "WEFT_DEVICE");
  CHECK(facts.text().find('\x1b') == std::string::npos);
  card.compiled_for = false;
  card.architecture = "sm_75";
  check_problem(facts, "wrong-architecture", "is sm_75, but the kernels were compiled for sm_80",
                "CUDA_ARCHITECTURES=75 ");
  facts.build.backend = "hip";
  card.architecture = "gfx1030";
  check_problem(facts, "wrong-architecture", "gfx1030", "HIP_ARCHITECTURES=gfx1030 ");
}
