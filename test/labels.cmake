# What can break each test, apart from plain mistakes. A preset names the labels that it tests in WEFT_TEST_LABELS;
# docs/maintainers/testing.md says which.
#
#   optimiser  results that an optimiser could change
#   vectors    vector code on the host, which differs between compilers and processors
#   floats     arithmetic that floating-point flags can change
#   threads    work that the host's threads share
#   workers    each way of asking for those threads, which is all that another kind of thread changes
#   atomics    atomic operations, which the thread sanitizer sees as users do only when they are optimised
#   memory     buffers and lifetimes, in a file outside the suite
#   portable   what a back end gets by default for its launches, where the others have a tuned version
#   compilers  corners of the language, such as deducing a kernel's parameters
#   errors     the text of compile errors, and the fuzzers
#   habits     weft in a user's process: its tools, limits and forks, and the manual's code
#   devices    code that only the CUDA and HIP back ends have
#   checks     work on the checked back end's devices: the portable algorithms, and what it could report wrongly
#   vendors    what differs between GPUs' vendors
#   kernels    the kinds of kernel and capture that a GPU's compiler could refuse
#   toolkits   what differs between releases of a GPU's compiler
#
# A file has the labels of the longest path below that starts its own, and the name of its folder in test/. So a new
# file has those of its folder, and a new folder of the suite has all that it can use. Give a file a row to narrow them.
# The folders outside suite/ and host/ build whole programs, and are chosen whole.
set(weft_test_labels
  "suite/                        optimiser vectors floats threads workers atomics portable compilers devices checks vendors kernels toolkits"
  "suite/array/                  compilers devices checks"
  "suite/array/lists             threads portable devices checks toolkits"
  "suite/array/origins           devices"
  "suite/array/pack_elements"
  "suite/csv/                    checks"
  "suite/expressions/            devices"
  "suite/indexed/                threads devices checks"
  "suite/launch/                 vectors threads atomics portable compilers devices checks vendors kernels"
  "suite/launch/captures         threads compilers devices checks"
  "suite/launch/chains           threads workers checks"
  "suite/launch/deferring        threads portable devices checks"
  "suite/launch/graphs           threads devices checks vendors"
  "suite/launch/groups           portable devices checks vendors kernels"
  "suite/launch/lanes            vectors floats portable devices checks"
  "suite/launch/launches         threads workers portable compilers devices checks kernels toolkits"
  "suite/launch/packs            vectors atomics portable devices kernels"
  "suite/launch/parameters       compilers"
  "suite/launch/reduce           optimiser floats threads portable devices"
  "suite/launch/rows             portable devices vendors"
  "suite/launch/teams            optimiser threads portable compilers devices checks vendors kernels"
  "suite/layer/                  devices"
  "suite/linalg/                 devices checks vendors"
  "suite/memory/                 threads devices checks vendors"
  "suite/npy/                    checks"
  "suite/ode/"
  "suite/ode/noise"
  "suite/ode/ode                 floats devices"
  "suite/quantiles/              floats threads devices"
  "suite/queues/                 threads workers devices checks vendors"
  "suite/random/"
  "suite/random/random           vectors floats devices checks"
  "suite/reductions/"
  "suite/reductions/reductions   devices kernels"
  "suite/scans/                  threads devices checks"
  "suite/scans/scan              vectors threads workers portable devices"
  "suite/sorts/                  threads devices checks"
  "suite/sorts/numbers           vectors floats threads workers portable devices vendors"
  "suite/values/                 compilers devices"
  "suite/values/atomics          vectors threads atomics portable devices checks vendors kernels toolkits"
  "suite/values/math             optimiser floats devices"
  "suite/values/pack_values"
  "suite/values/results          floats compilers devices"
  "suite/values/same_bits        optimiser floats portable devices"
  "host/                         memory"
  "host/compile_errors/          errors"
  "host/cpu/                     vectors"
  "host/fuzz/                    errors"
  "host/habits/                  habits"
  "host/manual/                  habits"
  "host/tools/                   habits"
  "host/values/                  optimiser"
  "interop/                      compilers devices checks"
  "interop/mdspan/"
  "interop/mpi/                  devices checks"
  "programs/observe/             devices")

# Sets `result` to the labels of a file, which is named from test/ on.
function(weft_labels_of result name)
  set(longest "")
  foreach(row IN LISTS weft_test_labels)
    separate_arguments(labels UNIX_COMMAND "${row}")
    list(POP_FRONT labels start)
    if(name MATCHES "^${start}" AND start STRGREATER longest)
      set(longest ${start})
      set(found ${labels})
    endif()
  endforeach()
  string(REGEX MATCH "^[a-z]+" folder ${name})
  set(${result} ${folder} ${found} PARENT_SCOPE)
endfunction()

# Sets `result` to those of the sources that have one of the labels.
function(weft_with_labels result wanted)
  foreach(label IN LISTS wanted)
    if(NOT "${weft_test_labels};" MATCHES "[ ;]${label}[ ;]" AND NOT label MATCHES "^(suite|host|interop|programs)$")
      message(FATAL_ERROR "weft: no test has the label '${label}'; test/labels.cmake lists the labels")
    endif()
  endforeach()
  set(chosen "")
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH name ${weft_SOURCE_DIR}/test ${source})
    weft_labels_of(labels ${name})
    foreach(label IN LISTS labels)
      if(label IN_LIST wanted)
        list(APPEND chosen ${source})
        break()
      endif()
    endforeach()
  endforeach()
  set(${result} "${chosen}" PARENT_SCOPE)
endfunction()

# Adds a folder of test/ if this build wants one of its labels, or chooses by none.
function(weft_add_labelled_folder folder)
  set(chosen ${weft_SOURCE_DIR}/test/${folder}/CMakeLists.txt)
  if(WEFT_TEST_LABELS)
    weft_with_labels(chosen "${WEFT_TEST_LABELS}" ${chosen})
  endif()
  if(chosen)
    add_subdirectory(${folder})
  endif()
endfunction()

# A file that was renamed falls back on its folder's labels, so only the lint minds its old row.
if(WEFT_LINT)
  foreach(row IN LISTS weft_test_labels)
    string(REGEX MATCH "^[^ ]+" start "${row}")
    weft_glob(files test/${start}*)
    if(NOT files)
      message(SEND_ERROR "weft: test/labels.cmake has a row for ${start}, and no file starts so")
    endif()
  endforeach()
endif()
