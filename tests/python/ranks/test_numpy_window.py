"""transom.Window, against NumPy itself."""

import threading

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from support import comm, following, previous, rank, ranks

from transom import Window

SHAPE = (4, 5, 6)
PAIR = np.dtype([("key", "i2"), ("value", "f8")])

# Each rank works on another's array alone, so the ranks need not draw the same examples.
examples = settings(
    max_examples=120,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
index_arrays = st.lists(st.integers(-4, 3), max_size=6).map(lambda items: np.array(items, int))
keys = st.one_of(
    arrays.basic_indices(SHAPE, allow_newaxis=True),
    arrays.integer_array_indices(SHAPE),
    st.tuples(st.slices(4), index_arrays),
    st.tuples(index_arrays, st.just(...), st.integers(-6, 5)),
    arrays.arrays(bool, st.sampled_from([SHAPE, SHAPE[:1]])),
)


def numbered(shape, dtype, first=0):
    return (first + np.arange(np.prod(shape, dtype=int))).reshape(shape).astype(dtype)


@pytest.mark.parametrize("dtype", ["i8", "c8", "f2", PAIR])
def test_indexing_agrees_with_numpy(dtype):
    with Window(SHAPE, dtype) as window, window.lock(following) as remote:

        @examples
        @given(keys)
        def check(key):
            remote[...] = model = numbered(SHAPE, dtype)
            assert np.array_equal(remote[key], model[key])
            assert type(remote[key]) is type(model[key])
            remote[key] = model[key] = numbered(model[key].shape, dtype, first=200)
            assert np.array_equal(remote[...], model)

        check()


@pytest.mark.parametrize("dtype", ["u1", "i4", "f8", "c16"])
def test_add_at_agrees_with_numpy(dtype):
    with Window(SHAPE, dtype) as window, window.lock(following) as remote:

        @examples
        @given(keys, st.booleans())
        def check(key, is_scalar):
            remote[...] = model = numbered(SHAPE, dtype)
            values = 3 if is_scalar else numbered(model[key].shape, dtype, first=100)
            remote.add_at(key, values)
            np.add.at(model, key, np.asarray(values, dtype))
            assert np.array_equal(remote[...], model)

        check()


@pytest.mark.parametrize("length", [7, 1000, 500_000])
def test_all_ranks_add_at_once(length):
    def indices_of(origin):
        return np.random.default_rng(origin).integers(-length, length, 20_000)

    with Window(length if rank == 0 else 0, np.int64) as window:
        window[0].add_at(indices_of(rank), rank + 1)
        comm.Barrier()
        expected = np.zeros(length, np.int64)
        for origin in range(ranks):
            np.add.at(expected, indices_of(origin), origin + 1)
        assert np.array_equal(window[0].gather(indices_of(0)), expected[indices_of(0)])
        assert np.array_equal(window[0], expected)


def test_scatter_keeps_the_last_of_a_repeated_index():
    with Window(4, int) as window:
        with window.fence():
            window[following].scatter([1, 3, -3, 1], [5, 6, 7, 8 + rank])
        assert list(window.local) == [0, 8 + previous, 0, 6]


def test_a_window_over_an_array():
    data = np.zeros((2, rank + 1), "f4")
    with Window.over(data) as window:
        assert window.local is data
        assert window[following].shape == (2, following + 1)
        with window.fence():
            window[following][1, -1] = 0.5 + rank
    assert data[1, -1] == data.sum() == 0.5 + previous


def test_a_value_may_change_before_the_fence():
    values, out = np.full(100_000, rank), np.zeros(3, int)
    with Window(values.shape, int) as window:
        with window.fence():
            window[following][:] = values
            values[:] = -1
            with pytest.raises(RuntimeError, match="use read"):
                window[following][0]
        with window.fence():
            window[following].read(np.s_[:6:2], out)
    assert np.all(window.local == previous)
    assert list(out) == [rank] * 3


def test_overlapping_source_and_target():
    with Window(5, int) as window:
        window.local[:] = range(5)
        window[rank][1:] = window.local[:-1]
        window[rank][::-1] = window.local
        assert list(window[rank][:]) == [3, 2, 1, 0, 0]


def test_access_and_expose():
    with Window((), int) as window:
        with window.expose([previous]), window.access([following]):
            window[following][()] = rank + 1
        assert window.local == previous + 1


def test_fetch_add_from_threads():
    tickets = []
    with Window((2, 2), np.int32) as window:

        def draw():
            tickets.extend([window[0].fetch_add((1, -1)) for _ in range(25)])

        threads = [threading.Thread(target=draw) for _ in range(3)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert type(tickets[0]) is int
    assert sorted(comm.allreduce(tickets)) == list(range(75 * ranks))


@pytest.mark.parametrize("dtype", ["i1", "u8", "f4", "f8"])
def test_compare_swap_has_one_winner(dtype):
    with Window(1, dtype) as window, window.lock_all():
        old = window[0].compare_swap(0, 0, rank + 1)
        olds = comm.allgather(old)
        assert olds.count(0) == 1
        assert window[0][0] == olds.index(0) + 1


def test_misuse_changes_nothing():
    with Window(4, np.uint8) as window:
        remote = window[following]
        for error, text, action in [
            (IndexError, "index 4 ", lambda: remote.add_at([0, 4], 1)),
            (IndexError, "index -5 ", lambda: remote.gather([-5])),
            (IndexError, "index 4 ", lambda: remote.fetch_add(4)),
            (IndexError, "out of bounds", lambda: remote.scatter(np.array([2**64 - 1]), 1)),
            (IndexError, "expected 1 integers", lambda: remote.fetch_add(slice(2))),
            (IndexError, "integer", lambda: remote.gather(np.array([0.5]))),
            (IndexError, f"rank {ranks} ", lambda: window[ranks]),
            (TypeError, "values: its dtype is float64", lambda: remote.add_at([0], 0.5)),
            (ValueError, r"values: its shape is \(3,\)", lambda: remote.scatter([0, 1], [1, 2, 3])),
            (OverflowError, "256", lambda: remote.fetch_add(0, 256)),
            (TypeError, "out: its dtype", lambda: remote.read(..., np.zeros(4))),
        ]:
            with pytest.raises(error, match=text):
                action()
    assert not window.local.any()
    with pytest.raises(ValueError, match="freed"):
        window[0]


def test_bad_windows_are_refused():
    with pytest.raises(TypeError, match="dtype: .* object"):
        Window(1, object)
    with pytest.raises(ValueError, match="shape: "):
        Window((2, -1))
    with pytest.raises(ValueError, match="array: "):
        Window.over(np.zeros(4)[::2])
    with pytest.raises(TypeError, match="int8 on rank 0, but float64 on rank 1"):
        Window(1, "i1" if rank == 0 else "f8")
