import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import mpi.Datatype;
import mpi.Errhandler;
import mpi.File;
import mpi.FileView;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** File I/O through arrays and buffers. */
class FilesTest extends Scenarios {
  private static final int MODE = MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE;

  private Path path;
  private File file;

  @BeforeEach
  void open() throws MPIException {
    long[] job = {ProcessHandle.current().pid()};
    COMM.bcast(job, 1, MPI.LONG, 0);
    path = Path.of(System.getProperty("java.io.tmpdir"), "transom-java-" + job[0]);
    file = new File(COMM, path.toString(), MODE);
  }

  @AfterEach
  void close() throws MPIException {
    file.close();
    COMM.barrier();
    assertFalse(Files.exists(path));
  }

  private void settle() throws MPIException {
    file.sync();
    COMM.barrier();
    file.sync();
  }

  private int[] onDisk() throws IOException {
    return contents(
        ByteBuffer.wrap(Files.readAllBytes(path)).order(ByteOrder.nativeOrder()).asIntBuffer());
  }

  @Test
  void viewsInterleaveTheRanks() throws MPIException, IOException {
    Datatype tile = committed(Datatype.createResized(INT, 0, 4 * RANKS));
    file.setView(4 * RANK, INT, tile, "native");
    assertSame(tile, file.getView().getFileType());
    FileView view = file.queryView();
    assertEquals(List.of(4L * RANK, INT, "native"),
        List.of(view.getDisp(), view.getEType(), view.getDataRep()));
    view.getFileType().free();
    assertEquals(RANKS, file.getTypeExtent(tile));
    assertEquals(3, file.writeAll(sequence(3, i -> i * RANKS + RANK), 3, INT).getCount(INT));
    assertEquals(3, file.getPosition());
    settle();
    assertArrayEquals(sequence(3 * RANKS, i -> i), onDisk());
    IntBuffer got = ints(0, 0);
    file.iReadAtAll(1, got, 2, INT).waitFor();
    assertArrayEquals(new int[] {RANKS + RANK, 2 * RANKS + RANK}, contents(got));
    tile.free();
  }

  @Test
  void aShortReadLeavesTheRestOfTheArray() throws MPIException {
    file.writeAt(4 * RANK, new int[] {RANK}, 1, INT);
    settle();
    int[] got = sequence(RANKS + 2, i -> - 1);
    assertEquals(RANKS, file.readAt(0, got, got.length, INT).getCount(INT));
    assertArrayEquals(sequence(RANKS + 2, i -> i < RANKS ? i : -1), got);
  }

  @Test
  void splitCollectivesTakeArrays() throws MPIException {
    int[] own = {RANK, -RANK};
    file.writeOrderedBegin(own, 2, INT);
    System.gc();
    assertEquals(2, file.writeOrderedEnd(own).getCount(INT));
    assertEquals(8 * RANKS, file.getPositionShared());
    settle();
    int[] got = {7, 7, 7};
    file.readAtAllBegin(8 * NEXT, MPI.slice(got, 1), 2, INT);
    assertEquals(2, file.readAtAllEnd(got).getCount(INT));
    assertArrayEquals(new int[] {7, NEXT, -NEXT}, got);
  }

  @Test
  @Tag(PROMISE)
  void errorsThrowAndNameTheirCause() throws MPIException {
    assertFails(MPI.ERR_NO_SUCH_FILE, path + "-absent",
        () -> new File(COMM, path + "-absent", MPI.MODE_RDONLY));
    assertFails(MPI.ERR_BUFFER, "holds 4", () -> file.read(new int[1], 2, INT));
    assertFails(MPI.ERR_BUFFER, "heap", () -> file.iWrite(new int[1], 1, INT));
    List<File> owners = new ArrayList<>();
    try (File reader = new File(COMM, path.toString(), MPI.MODE_RDONLY)) {
      reader.setErrhandler(Errhandler.forFile((owner, code) -> owners.add(owner)));
      assertThrows(MPIException.class, () -> reader.write(new int[1], 1, INT));
      assertEquals(List.of(reader), owners);
    }
    assertFails(MPI.ERR_FILE, owners.get(0)::getSize);
  }
}
