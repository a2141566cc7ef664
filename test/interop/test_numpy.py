"""The example's module, with the real NumPy."""

import gc
import importlib
import subprocess
import sys
import unittest
import weakref

import numpy as np

example = importlib.import_module("weft_example")


def squares() -> "np.ndarray[tuple[int, int], np.dtype[np.float32]]":
    return np.square(np.arange(30, dtype=np.float32)).reshape(5, 6).copy()


class WithNumPy(unittest.TestCase):
    def test_a_kernel_changes_numpys_own_memory(self) -> None:
        image, expected = squares(), squares()
        example.scale(image[1:, ::2], 2)
        example.scale(image.T, 3)
        expected[1:, ::2] *= 2
        np.testing.assert_array_equal(image, 3 * expected)

    def test_numpy_takes_wefts_own_memory_and_gives_it_back(self) -> None:
        u = squares()
        before = example.live_bytes()
        result = example.smoothed(u)
        inner = np.from_dlpack(result)
        self.assertEqual(inner.ctypes.data, result.address)
        result.__dlpack__()  # a capsule that nobody uses
        del result
        self.assertGreater(example.live_bytes(), before)
        np.testing.assert_array_equal(inner, (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4)
        del inner
        gc.collect()
        self.assertEqual(example.live_bytes(), before)
        self.assertEqual(np.from_dlpack(example.smoothed(u[:2])).shape, (0, 4))

    def test_a_refused_array_is_an_exception_and_is_released(self) -> None:
        image = squares()
        references = sys.getrefcount(image)
        with self.assertRaisesRegex(RuntimeError, "stride -1 on axis 1"):
            example.scale(image[:, ::-1], 2)
        with self.assertRaisesRegex(RuntimeError, "8-byte reals, but 4-byte reals"):
            example.scale(image.astype(np.float64), 2)
        with self.assertRaisesRegex(RuntimeError, "rank 1, but rank 2"):
            example.scale(image[0], 2)
        self.assertEqual(sys.getrefcount(image), references)

    def test_the_last_handle_may_go_on_a_thread_without_the_lock(self) -> None:
        image = squares()
        alive = weakref.ref(image)
        example.keep(image)
        del image
        self.assertIsNotNone(alive())
        example.drop()
        self.assertIsNone(alive())

    def test_the_last_handle_may_go_after_python_ends(self) -> None:
        program = "import numpy, weft_example; weft_example.keep(numpy.ones((2, 2), numpy.float32))"
        ended = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
        self.assertEqual((ended.returncode, ended.stderr), (0, b""))


if __name__ == "__main__":
    unittest.main()
