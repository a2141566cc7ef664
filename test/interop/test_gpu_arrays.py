"""<weft/pybind11.hpp> with the arrays of CuPy and PyTorch, on a GPU. On the host NumPy takes their place."""

import contextlib
import gc
import importlib
import sys
import unittest
from typing import Any, Callable, Iterator, NamedTuple

import numpy as np
from numpy.testing import assert_array_equal

tested = importlib.import_module("weft_tested")
SKIPPED = 77


class Library(NamedTuple):
    name: str
    module: Any
    from_numpy: Callable[[Any], Any]
    to_numpy: Callable[[Any], Any]
    address: Callable[[Any], int]
    other_stream: Callable[[], Any]  # a context whose work nothing orders but the protocol


def numpy_library() -> Library:
    return Library("NumPy", np, np.array, np.array, lambda array: int(array.ctypes.data), contextlib.nullcontext)


def cupy_library() -> Library:
    cupy = importlib.import_module("cupy")
    return Library(
        "CuPy",
        cupy,
        cupy.array,
        cupy.asnumpy,
        lambda array: int(array.data.ptr),
        lambda: cupy.cuda.Stream(non_blocking=True),
    )


def torch_library() -> Library:
    torch = importlib.import_module("torch")
    return Library(
        "PyTorch",
        torch,
        lambda array: torch.tensor(array, device="cuda"),
        lambda array: array.cpu().numpy(),
        lambda array: int(array.data_ptr()),
        lambda: torch.cuda.stream(torch.cuda.Stream()),
    )


def usable_libraries() -> Iterator[Library]:
    for load in (numpy_library,) if tested.on_host() else (cupy_library, torch_library):
        try:
            library = load()
            library.from_numpy(np.zeros(1))
        except Exception as error:  # each has errors of its own for a GPU that it cannot use
            print(f"{load.__name__}: {error}")
            continue
        yield library


def numbers(rows: int, columns: int, dtype: Any = np.int32) -> Any:
    return np.arange(rows * columns, dtype=dtype).reshape(rows, columns)


class Exchanges(unittest.TestCase):
    library: Library

    def test_an_array_passes_both_ways_without_a_copy(self) -> None:
        expected = numbers(4, 6, np.float32)
        array = self.library.from_numpy(expected)
        for function, given, wanted in ((tested.rows, array, expected), (tested.columns, array.T, expected.T)):
            back = self.library.module.from_dlpack(function(given))
            self.assertEqual(self.library.address(back), self.library.address(array))
            assert_array_equal(self.library.to_numpy(back), wanted)

    def test_a_kernel_writes_only_the_elements_of_a_slice(self) -> None:
        expected = numbers(6, 8)
        array = self.library.from_numpy(expected)
        tested.add_one(array[1::2, 2::3])
        expected[1::2, 2::3] += 1
        assert_array_equal(self.library.to_numpy(array), expected)

    def test_a_kernel_runs_between_the_librarys_earlier_and_later_work(self) -> None:
        with self.library.other_stream():
            array = self.library.from_numpy(np.zeros((2048, 2048), np.int32))
            for _ in range(20):
                array *= 2
                tested.add_one(array)
            assert_array_equal(self.library.to_numpy(array), 2**20 - 1)

    def test_a_result_is_complete_on_the_librarys_stream_and_is_freed(self) -> None:
        before = tested.live_bytes()
        with self.library.other_stream():
            result = self.library.module.from_dlpack(tested.counted(2048, 2048))
            self.assertGreater(tested.live_bytes(), before)
            assert_array_equal(self.library.to_numpy(result + 1), numbers(2048, 2048) + 1)
        del result
        gc.collect()
        self.assertEqual(tested.live_bytes(), before)

    def test_another_type_is_refused(self) -> None:
        with self.assertRaisesRegex(TypeError, "is int32 .* but float32"):
            tested.rows(self.library.from_numpy(numbers(2, 2)))


def main() -> int:
    passed = []
    for library in usable_libraries():
        print(f"With {library.name}:", flush=True)
        Exchanges.library = library
        passed.append(unittest.main(exit=False).result.wasSuccessful())
    return SKIPPED if not passed else int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
