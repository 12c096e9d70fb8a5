"""What a program may choose before it imports ``transom.MPI``."""

from dataclasses import dataclass, fields


@dataclass(slots=True)
class Options:
    """Set these as attributes of ``transom.rc``, or by calling it, as with ``mpi4py.rc``."""

    initialize: bool = True
    """Whether the import calls ``MPI_Init_thread``."""
    threads: bool = True
    """False is the same as a ``thread_level`` of "single"."""
    thread_level: str = "multiple"
    finalize: bool | None = None
    """Whether the program's end calls ``MPI_Finalize``. None follows ``initialize``."""
    errors: str = "exception"
    """Or "default", "abort" or "fatal": the error handler of communicators and windows."""
    irecv_bufsz: int = 32768
    """The longest pickle that ``irecv`` takes when it is given no buffer."""

    def __call__(self, **options: object) -> None:
        if unknown := set(options) - {field.name for field in fields(self)}:
            raise TypeError(f"transom.rc has no option {min(unknown)!r}")
        for name, value in options.items():
            setattr(self, name, value)


rc = Options()
