import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.Errhandler;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Session;
import mpi.Win;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Error codes, their texts, and handlers written in Java. */
@Tag(Scenarios.PROMISE)
class HandlersTest extends Scenarios {
  private final List<Object> noted = new ArrayList<>();
  private Comm comm;

  @BeforeEach
  void duplicate() throws MPIException {
    comm = COMM.dup();
    comm.setErrhandler(MPI.ERRORS_RETURN);
  }

  @AfterEach
  void restore() throws MPIException {
    comm.free();
    MPI.COMM_SELF.setErrhandler(MPI.ERRORS_ARE_FATAL);
  }

  private void sendTo(int target) throws MPIException {
    comm.send(null, 0, INT, target, 0);
  }

  private Errhandler noter() throws MPIException {
    return Errhandler.forComm((owner, code) -> noted.addAll(List.of(owner.getName(), code)));
  }

  @Test
  void theCodeIsTheClassAndItsStringHasTheCause() throws MPIException {
    assertEquals(MPI.ERR_RANK, assertFails(MPI.ERR_RANK, () -> sendTo(777)).getErrorCode());
    assertTrue(MPI.getErrorString(MPI.ERR_RANK).contains("MPI_ERR_RANK in MPI_Send"));
    assertFails(MPI.ERR_RANK, "888", () -> sendTo(888));
  }

  @Test
  void eachThreadKeepsItsOwnCause() throws Exception {
    assertFails(MPI.ERR_RANK, "777", () -> sendTo(777));
    runThreads(1, thread -> assertFails(MPI.ERR_RANK, "999", () -> sendTo(999)));
    assertTrue(MPI.getErrorString(MPI.ERR_RANK).contains("777"));
  }

  @Test
  void aHandlerOutlivesItsHandle() throws MPIException {
    Errhandler handler = noter();
    comm.setErrhandler(handler);
    handler.free();
    Comm heir = comm.dup();
    heir.setName("heir");
    handler = heir.getErrhandler();
    heir.setErrhandler(handler);
    handler.free();
    assertFails(MPI.ERR_ERRHANDLER, handler::free);
    heir.callErrhandler(MPI.ERR_IO);
    assertFails(MPI.ERR_RANK, "777", () -> heir.send(null, 0, INT, 777, 0));
    assertEquals(List.of("heir", MPI.ERR_IO, "heir", MPI.ERR_RANK), noted);
    heir.free();
  }

  private void makeManyHandlers() throws MPIException {
    for (int i = 0; i < 100; i++) {
      noter().free();
    }
    System.gc();
  }

  @Test
  void aFunctionGoesOnlyAfterItsHandlersLastUser() throws MPIException {
    Errhandler.Function<Comm> function = (owner, code) -> noted.add(code);
    Errhandler handler = Errhandler.forComm(function);
    WeakReference<Object> watched = new WeakReference<>(function);
    function = null;
    comm.setErrhandler(handler);
    handler.free();
    makeManyHandlers();
    comm.callErrhandler(MPI.ERR_IO);
    assertEquals(List.of(MPI.ERR_IO), noted);
    comm.setErrhandler(MPI.ERRORS_RETURN);
    makeManyHandlers();
    assertNull(watched.get());
  }

  @Test
  void anErrorWithoutAnObjectGoesToCommSelf() throws MPIException {
    MPI.COMM_SELF.setErrhandler(noter());
    assertFails(MPI.ERR_COUNT, () -> Datatype.createContiguous(-1, INT));
    assertEquals(List.of("MPI_COMM_SELF", MPI.ERR_COUNT), noted);
  }

  @Test
  void aHandlerHearsOfAnObjectThatCouldNotBeMade() throws MPIException {
    Info info = new Info();
    info.set("thread_level", "many");
    Errhandler handler = Errhandler.forSession((owner, code) -> noted.add(code));
    MPIException failure = assertThrows(MPIException.class, () -> new Session(info, handler));
    assertEquals(List.of(failure.getErrorCode()), noted);
    handler.free();
    info.free();
  }

  @Test
  void aWindowsHandlerGetsTheWindow() throws MPIException {
    try (Win win = new Win(MPI.INFO_NULL, COMM)) {
      win.setErrhandler(Errhandler.forWin((owner, code) -> noted.addAll(List.of(owner, code))));
      assertFails(MPI.ERR_RMA_SYNC, win::unlockAll);
      assertEquals(List.of(win, MPI.ERR_RMA_SYNC), noted);
    }
    COMM.getErrhandler().free();
    assertFalse(MPI.ERRORS_ARE_FATAL.isNull());
  }

  @Test
  void addedClassesAndCodesComeAndGo() throws MPIException {
    MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
    int errorClass = MPI.addErrorClass();
    int code = MPI.addErrorCode(errorClass);
    MPI.addErrorString(code, "out of cheese");
    assertEquals(errorClass, MPI.getErrorClass(code));
    assertEquals("out of cheese", MPI.getErrorString(code));
    assertEquals(errorClass, COMM.getAttr(MPI.LASTUSEDCODE));
    assertFails(MPI.ERR_ARG, "still has 1 codes", () -> MPI.removeErrorClass(errorClass));
    assertFails(MPI.ERR_ARG, "still has a string", () -> MPI.removeErrorCode(code));
    assertFails(MPI.ERR_ARG, "predefined", () -> MPI.addErrorString(MPI.ERR_RANK, "mine"));
    MPI.removeErrorString(code);
    MPI.removeErrorCode(code);
    MPI.removeErrorClass(errorClass);
    assertFails(MPI.ERR_ARG, "no error code", () -> MPI.getErrorClass(code));
  }
}
