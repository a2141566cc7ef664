"""<weft/pybind11.hpp> and .npy files, with the real NumPy."""

import ctypes
import gc
import importlib
import itertools
import subprocess
import sys
import tempfile
import unittest
import weakref
from typing import Any

import numpy as np
from numpy.testing import assert_array_equal

tested = importlib.import_module("weft_tested")
HAS_DLPACK_1 = np.lib.NumpyVersion(np.__version__) >= "2.1.0"


class Tensor:
    """Lends an array through DLPack alone, as CuPy and PyTorch do."""

    def __init__(self, array: Any) -> None:
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


class Capsule:
    """Hands NumPy a tensor that was asked for with other arguments than it would give."""

    def __init__(self, capsule: Any) -> None:
        self.capsule = capsule

    def __dlpack__(self, **_: Any) -> Any:
        return self.capsule


def numbers(*shape: int, dtype: Any = np.float32) -> Any:
    return np.arange(np.prod(shape)).astype(dtype).reshape(shape).copy()


def read_only() -> Any:
    array = numbers(3, dtype=np.float64)
    array.flags.writeable = False
    return array


class Arguments(unittest.TestCase):
    def check_shared(self, function: Any, array: Any) -> None:
        for given, view in itertools.product((array, Tensor(array)), (np.asarray, np.from_dlpack)):
            result = view(function(given))
            assert_array_equal(result, array)
            self.assertEqual((result.dtype, result.shape), (array.dtype, array.shape))
            self.assertTrue(array.size == 0 or result.ctypes.data == array.ctypes.data)

    def test_any_rank_and_layout_passes_both_ways_without_a_copy(self) -> None:
        self.check_shared(tested.doubles, numbers(5, dtype=np.float64))
        self.check_shared(tested.doubles, np.zeros(0))
        self.check_shared(tested.rows, numbers(4, 6)[::2, 1:])
        self.check_shared(tested.columns, numbers(4, 6).T)
        self.check_shared(tested.strided, numbers(3, 4, 5).transpose(1, 2, 0)[::2, 1::3])
        self.check_shared(tested.colours, numbers(2, dtype=np.uint8))
        assert_array_equal(tested.doubles((ctypes.c_double * 2)(1, 2)), [1, 2])
        assert_array_equal(tested.several([np.ones(2), np.zeros(3)])[1], [0, 0, 0])

    def test_a_vec_is_one_more_axis(self) -> None:
        self.check_shared(tested.points, numbers(6, 3)[::2])
        self.check_shared(tested.points, numbers(0, 3))
        self.check_shared(tested.tensors, numbers(2, 1, 2, 1, 1, 2, 3, 2, dtype=np.float64))

    def test_the_element_type_chooses_among_overloads(self) -> None:
        for dtype, other in itertools.product((bool, np.int8, np.uint16, np.int64, np.float32, complex), (1.0, 1)):
            result = np.asarray(tested.any_type(numbers(2, dtype=dtype), other))
            self.assertEqual((result.dtype, result.tolist()), (np.dtype(dtype), [0, 1]))

    def test_a_kernel_changes_the_callers_own_memory(self) -> None:
        array = np.zeros((2, 3), np.int32)
        tested.add_one(array[:, ::2])
        tested.add_one(Tensor(array.T))
        assert_array_equal(array, [[2, 1, 2], [2, 1, 2]])

    def test_a_read_only_array_needs_const_and_stays_read_only(self) -> None:
        array = read_only()
        for given in [array, tested.read_only(array)] + [Tensor(array)] * HAS_DLPACK_1:
            result = np.asarray(tested.read_only(given))
            self.assertEqual((result.ctypes.data, result.flags.writeable), (array.ctypes.data, False))
            with self.assertRaisesRegex(TypeError, "is read-only.*const"):
                tested.doubles(given)
        self.assertTrue(np.asarray(tested.doubles(np.ones(2))).flags.writeable)

    def test_a_wrong_array_is_a_type_error_that_names_both_and_is_released(self) -> None:
        for function, array, message in [
            (tested.rows, np.ones((2, 3)), r"is float64 of shape \(2, 3\) and rank 2, but float32 of rank 2"),
            (tested.rows, numbers(3), r"rank 1, but float32 of rank 2"),
            (tested.doubles, np.arange(3), "is int64 .* but float64"),
            (tested.points, numbers(3, 4), r"\(3, 4\).* whose shape ends in 3"),
            (tested.points, numbers(3, 3).T, "gaps along its last axis"),
            (tested.points, numbers(3, 4)[:, :3], "no whole number of elements"),
            (tested.rows, numbers(2, 3).T, "weft::RowMajor needs 1"),
            (tested.strided, numbers(2, 2, 2)[::-1], "stride -4 on axis 0"),
        ]:
            for given in (array, Tensor(array)):
                references = sys.getrefcount(array)
                with self.assertRaisesRegex(TypeError, message):
                    function(given)
                self.assertEqual(sys.getrefcount(array), references)
        for other, message in [
            (np.ones(2, ">f8"), "is >f8 .* but float64"),
            (np.ones(2, object), "is object .* but float64"),
            (np.zeros(2, "datetime64[s]"), "cannot share its memory"),
            ([1.0], r"(?s)weft.Array\[float64, 1\].*\[1.0\]"),
            (np.float64(1), r"weft.Array\[float64, 1\]"),
        ]:
            with self.assertRaisesRegex(TypeError, message):
                tested.doubles(other)

    def test_the_last_handle_may_go_on_a_thread_without_the_lock(self) -> None:
        for as_tensor in (False, True):
            array = np.ones(3)
            alive = weakref.ref(array)
            tested.keep(Tensor(array) if as_tensor else array)
            del array
            self.assertIsNotNone(alive())
            tested.drop()
            self.assertIsNone(alive())

    def test_the_last_handle_may_go_after_python_ends(self) -> None:
        for array in ("numpy.ones(2)", "weft_tested.doubles(numpy.ones(2))"):
            program = f"import numpy, weft_tested; weft_tested.keep({array})"
            ended = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
            self.assertEqual((ended.returncode, ended.stderr), (0, b""))


class Results(unittest.TestCase):
    def test_a_result_from_any_device_reaches_numpy_and_weft_and_is_freed(self) -> None:
        before = tested.live_bytes()
        result = tested.counted(2, 3)
        self.assertEqual(result.shape, (2, 3))
        self.assertIn("int32, shape (2, 3)", repr(result))
        result.__dlpack__()  # capsules that nobody uses
        result.__dlpack__(max_version=(1, 0))
        tested.add_one(result)
        views = [np.asarray(result), np.from_dlpack(Capsule(result.__dlpack__(dl_device=(1, 0))))]
        self.assertGreater(tested.live_bytes(), before)
        del result
        assert_array_equal(views, [numbers(2, 3) + 1] * 2)
        del views
        gc.collect()
        self.assertEqual(tested.live_bytes(), before)

    def test_copy_and_dl_device_are_obeyed(self) -> None:
        array = numbers(4, 3)[::2]
        result = tested.points(array)
        for copy in (None, False, True):
            view = np.from_dlpack(Capsule(result.__dlpack__(dl_device=(1, 0), copy=copy)))
            assert_array_equal(view, array)
            self.assertEqual(np.shares_memory(view, array), not copy)
            self.assertEqual(np.shares_memory(result.__array__(copy=copy), array), not copy)
        with self.assertRaisesRegex(BufferError, r"no DLPack device \(7, 0\)"):
            result.__dlpack__(dl_device=(7, 0))
        if not tested.on_host():
            with self.assertRaisesRegex(BufferError, "must be copied"):
                tested.counted(2, 3).__dlpack__(dl_device=(1, 0), copy=False)

    def test_read_only_memory_is_never_lent_as_writable(self) -> None:
        array = read_only()
        result = tested.read_only(array)
        self.assertFalse(np.shares_memory(np.from_dlpack(Capsule(result.__dlpack__())), array))
        with self.assertRaisesRegex(BufferError, "read-only"):
            result.__dlpack__(copy=False)

    @unittest.skipUnless(HAS_DLPACK_1, "needs NumPy 2.1")
    def test_numpy_passes_its_own_wishes(self) -> None:
        array, from_dlpack = read_only(), getattr(np, "from_dlpack")
        view = from_dlpack(tested.read_only(array), copy=False)
        self.assertEqual((np.shares_memory(view, array), view.flags.writeable), (True, False))
        view = from_dlpack(tested.read_only(array), copy=True)
        self.assertEqual((np.shares_memory(view, array), view.flags.writeable), (False, True))
        assert_array_equal(from_dlpack(tested.counted(2, 3), device="cpu"), numbers(2, 3))


class Files(unittest.TestCase):
    def test_numpy_and_weft_read_each_others_files(self) -> None:
        types = ("<f8", ">f8", "<f4", ">f2", "i1", ">u2", "<i4", ">i8", "<u8", "?")
        with tempfile.TemporaryDirectory() as folder:
            given, made = folder + "/given.npy", folder + "/made.npy"
            for dtype, order, version, rows in itertools.product(types, "CF", (1, 2, 3), (0, 3)):
                array = numbers(rows, 4, 2, dtype=dtype).copy(order)
                with open(given, "wb") as file:
                    getattr(np.lib.format, "write_array")(file, array, version=(version, 0))
                tested.through_files(given, made)
                assert_array_equal(np.load(made), array)


if __name__ == "__main__":
    unittest.main()
