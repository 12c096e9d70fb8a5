"""Error codes, their causes, and the handlers that get them."""

import gc
import weakref

import pytest
from support import comm, freeing, raises_class, run_threads

from transom import MPI

pytestmark = pytest.mark.promise


def error_of_send_to(target):
    with pytest.raises(MPI.Exception) as caught:
        comm.Send(None, target)
    return caught.value


def test_the_code_is_the_class_and_its_string_has_the_cause():
    assert error_of_send_to(777).error_code == MPI.ERR_RANK
    assert "MPI_ERR_RANK in MPI_Send" in MPI.Get_error_string(MPI.ERR_RANK)
    assert "888" in str(error_of_send_to(888))


def test_each_thread_keeps_its_own_cause():
    errors = [error_of_send_to(777)]
    run_threads(1, lambda _: errors.append(error_of_send_to(999)))
    assert "777" in MPI.Get_error_string(MPI.ERR_RANK)
    assert "777" in str(errors[0])
    assert "999" in str(errors[1])


def test_a_handler_outlives_its_handle():
    noted = []
    with freeing(comm.Dup()) as parent:
        with freeing(MPI.Comm.Create_errhandler(lambda *error: noted.append(error))) as handler:
            parent.Set_errhandler(handler)
        with freeing(parent.Dup()) as heir:
            with freeing(heir.Get_errhandler()) as handler:
                heir.Set_errhandler(handler)
            heir.Call_errhandler(MPI.ERR_IO)
            assert noted == [(heir, MPI.ERR_IO)]


def test_a_function_goes_only_after_its_handlers_last_user():
    noted = []

    def make():
        def function(*error):
            noted.append(error)

        return MPI.Comm.Create_errhandler(function), weakref.ref(function)

    def make_many():
        for _ in range(100):
            make()[0].Free()
        gc.collect()

    handler, function = make()
    with freeing(comm.Dup()) as user:
        user.Set_errhandler(handler)
        handler.Free()
        make_many()
        user.Call_errhandler(MPI.ERR_IO)
        assert noted == [(user, MPI.ERR_IO)]
    make_many()
    assert function() is None


def test_an_error_without_an_object_goes_to_comm_self():
    noted = []
    with freeing(MPI.Comm.Create_errhandler(lambda *error: noted.append(error))) as handler:
        MPI.COMM_SELF.Set_errhandler(handler)
        with raises_class(MPI.ERR_COMM, "MPI_COMM_NULL"):
            MPI.COMM_NULL.Get_size()
        MPI.COMM_SELF.Set_errhandler(MPI.ERRORS_RETURN)
        assert noted == [(MPI.COMM_SELF, MPI.ERR_COMM)]
        with raises_class(MPI.ERR_ERRHANDLER, "communicators"):
            MPI.FILE_NULL.Set_errhandler(handler)


def test_added_classes_and_codes_come_and_go():
    error_class = MPI.Add_error_class()
    code = MPI.Add_error_code(error_class)
    MPI.Add_error_string(code, "out of cheese")
    error = MPI.Exception(code)
    assert (error.error_class, str(error)) == (error_class, "out of cheese")
    assert MPI.ERR_LASTCODE < error_class == comm.Get_attr(MPI.LASTUSEDCODE)
    with raises_class(MPI.ERR_ARG, "still has 1 codes"):
        MPI.Remove_error_class(error_class)
    with raises_class(MPI.ERR_ARG, "still has a string"):
        MPI.Remove_error_code(code)
    with raises_class(MPI.ERR_ARG, "predefined"):
        MPI.Add_error_string(MPI.ERR_RANK, "mine")
    MPI.Remove_error_string(code)
    MPI.Remove_error_code(code)
    MPI.Remove_error_class(error_class)
    with raises_class(MPI.ERR_ARG, "no error code"):
        MPI.Get_error_class(code)
