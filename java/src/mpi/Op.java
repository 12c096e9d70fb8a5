package mpi;

import java.util.Objects;

/** An operation for reductions and accumulates: a constant such as {@link MPI#SUM}, or a user's. */
public final class Op extends Handle implements Freeable {
  /** Whether the operands may be swapped. */
  @Getter private final boolean isCommutative;

  /** Null for a predefined or a freed operation. */
  UserFunction function;

  /**
   * Makes an operation for reductions. One-sided calls take only the predefined ones.
   *
   * @param function combines values, associatively
   * @param commute whether the operands may be swapped
   */
  public Op(UserFunction function, boolean commute) {
    super(Abi.MPI_OP_NULL, Abi.MPI_OP_NULL, MPI.ERR_OP);
    this.function = Objects.requireNonNull(function, "function");
    isCommutative = commute;
    passable(this);
  }

  Op(long predefined) {
    super(predefined, Abi.MPI_OP_NULL, MPI.ERR_OP);
    isCommutative = predefined != Abi.MPI_REPLACE && predefined != Abi.MPI_NO_OP;
  }

  @Override
  public boolean isNull() {
    return function == null && super.isNull();
  }

  @Override
  public void free() throws MPIException {
    if (function == null) {
      throw MPIException.of(MPI.ERR_OP, "MPI_Op_free", "op is predefined or was already freed");
    }
    function = null;
    update(Abi.MPI_OP_NULL);
  }
}
