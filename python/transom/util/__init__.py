"""Tools with the interface of ``mpi4py.util``: ``dtlib``, ``pkl5`` and ``sync``."""
