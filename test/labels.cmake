# What can break each file of test/suite and test/host, apart from plain mistakes. A preset names the labels that it
# tests in WEFT_TEST_LABELS; docs/maintainers/testing.md says which.
#
#   optimiser  results that an optimiser could change
#   vectors    vector code on the host, which differs between compilers and processors
#   floats     arithmetic that floating-point flags can change
#   threads    work that the host's threads share
#   workers    each way of asking for those threads, which is all that another kind of thread changes
#   atomics    atomic operations, which the thread sanitizer sees as users do only when they are optimised
#   memory     buffers and lifetimes, in a file outside the suite
#   portable   what a back end gets by default, where the others have a tuned version
#   compilers  corners of the language, such as deducing a kernel's parameters
#   devices    work that a device does in another way than the host
#   checks     accesses that the checked back end could report wrongly
#   vendors    what differs between GPUs' vendors
#   toolkits   what differs between releases of a GPU's compiler
#
# A file has the labels of the longest path below that starts its own, and `suite` or `host`. So a new file has those
# of its folder, and a new folder of the suite has all that it can use. Give a file a row to narrow them.
set(weft_test_labels
  "suite/                        optimiser vectors floats threads workers atomics portable compilers devices vendors toolkits checks"
  "suite/array/                  compilers devices checks"
  "suite/array/lists             threads portable devices vendors toolkits checks"
  "suite/array/origins           vectors devices checks"
  "suite/array/pack_elements     vectors devices checks"
  "suite/csv/                    devices"
  "suite/expressions/            portable compilers devices checks"
  "suite/indexed/                floats threads portable devices checks"
  "suite/launch/                 vectors threads atomics portable compilers devices vendors checks"
  "suite/launch/captures         threads compilers devices checks"
  "suite/launch/chains           threads workers portable devices checks"
  "suite/launch/deferring        threads portable devices checks"
  "suite/launch/graphs           threads portable devices vendors toolkits checks"
  "suite/launch/groups           portable devices vendors checks"
  "suite/launch/lanes            vectors floats portable devices vendors checks"
  "suite/launch/launches         vectors threads workers portable compilers devices vendors checks"
  "suite/launch/packs            optimiser floats threads atomics portable devices vendors checks"
  "suite/launch/parameters       vectors compilers devices"
  "suite/launch/reduce           optimiser floats threads portable devices vendors"
  "suite/launch/rows             portable devices vendors"
  "suite/launch/teams            optimiser vectors threads portable compilers devices vendors checks"
  "suite/layer/                  devices"
  "suite/linalg/                 portable devices vendors checks"
  "suite/memory/                 threads devices vendors checks"
  "suite/npy/                    devices checks"
  "suite/ode/                    floats devices checks"
  "suite/ode/crossings           devices"
  "suite/ode/stiff               devices"
  "suite/quantiles/              floats threads portable devices vendors checks"
  "suite/queues/                 threads workers devices vendors checks"
  "suite/random/                 vectors floats portable devices checks"
  "suite/reductions/             floats portable devices checks"
  "suite/scans/                  vectors threads portable devices checks"
  "suite/scans/scan              vectors threads workers portable devices"
  "suite/sorts/                  floats threads portable devices checks"
  "suite/sorts/numbers           vectors floats threads workers portable devices vendors"
  "suite/values/                 floats compilers devices"
  "suite/values/atomics          vectors threads atomics portable devices vendors toolkits checks"
  "suite/values/math             optimiser floats devices"
  "suite/values/pack_values      vectors floats compilers"
  "suite/values/same_bits        optimiser floats portable devices vendors"
  "host/                         memory"
  "host/cpu/                     vectors"
  "host/habits/"
  "host/manual/"
  "host/tools/"
  "host/values/                  optimiser")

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
    if(NOT "${weft_test_labels};" MATCHES "[ ;]${label}[ ;]" AND NOT label MATCHES "^(suite|host)$")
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
