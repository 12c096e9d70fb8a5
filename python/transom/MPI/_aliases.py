"""mpi4py's further names for constants."""

from .. import _native

ORDER_F = _native.ORDER_FORTRAN
WIN_FLAVOR = _native.WIN_CREATE_FLAVOR

BOOL = _native.C_BOOL
INT_INT = _native.TWOINT
UNSIGNED_INT = _native.UNSIGNED
SIGNED_SHORT = _native.SHORT
SIGNED_INT = _native.INT
SIGNED_LONG = _native.LONG
SIGNED_LONG_LONG = _native.LONG_LONG
SINT8_T = _native.INT8_T
SINT16_T = _native.INT16_T
SINT32_T = _native.INT32_T
SINT64_T = _native.INT64_T
FLOAT32_T = _native.FLOAT
FLOAT64_T = _native.DOUBLE
F_BOOL = _native.LOGICAL
F_INT = _native.INTEGER
F_FLOAT = _native.REAL
F_DOUBLE = _native.DOUBLE_PRECISION
F_COMPLEX = _native.COMPLEX
F_FLOAT_COMPLEX = _native.COMPLEX
F_DOUBLE_COMPLEX = _native.DOUBLE_COMPLEX

# The standard ABI has none of these, and mpi4py says so with these values.
FLOAT16_T = _native.DATATYPE_NULL
BFLOAT16_T = _native.DATATYPE_NULL
TYPECLASS_LOGICAL = _native.UNDEFINED
