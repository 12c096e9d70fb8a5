package mpi;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.Optional;

/** Finds the JNI library, so that programs need no library path. */
final class NativeLoader {
  private static final String NAME = "transom_jni";

  private NativeLoader() {}

  static void load() {
    // The JNI library asks for libmpi_abi.so.1 by that name, and takes one that is already loaded.
    String chosen = System.getProperty("mpi.library", "");
    if (!chosen.isEmpty()) {
      System.load(Path.of(chosen).toAbsolutePath().toString());
    }
    // A jar in a Maven repository is far from its install, which the launcher then reveals.
    if (loadNear(jar(), 3) || loadNear(launcher(), 2) || loadFromSearchPath()) {
      return;
    }
    try {
      System.loadLibrary(NAME);
    } catch (UnsatisfiedLinkError cause) {
      throw(UnsatisfiedLinkError) new UnsatisfiedLinkError("cannot find "
          + System.mapLibraryName(NAME)
          + ": start the program with Transom's mpiexec, put Transom's bin folder on PATH,"
          + " or add its lib folder to java.library.path")
          .initCause(cause);
    }
  }

  private static Optional<Path> jar() {
    CodeSource source = NativeLoader.class.getProtectionDomain().getCodeSource();
    if (source == null || !source.getLocation().getProtocol().equals("file")) {
      return Optional.empty();
    }
    try {
      return Optional.of(Path.of(source.getLocation().toURI()));
    } catch (URISyntaxException unusable) {
      return Optional.empty();
    }
  }

  private static Optional<Path> launcher() {
    return ProcessHandle.current().parent().flatMap(p -> p.info().command()).map(Path::of);
  }

  private static boolean loadFromSearchPath() {
    for (String folder : System.getenv().getOrDefault("PATH", "").split(":")) {
      if (folder.startsWith("/") && loadNear(Optional.of(Path.of(folder, "mpiexec")), 2)) {
        return true;
      }
    }
    return false;
  }

  /** Tries the install whose prefix is {@code depth} levels above a file. */
  private static boolean loadNear(Optional<Path> file, int depth) {
    if (file.isEmpty() || !Files.exists(file.get())) {
      return false;
    }
    Path prefix;
    try {
      prefix = file.get().toRealPath().resolve("../".repeat(depth)).normalize();
    } catch (IOException unreadable) {
      return false;
    }
    Path library = prefix.resolve("lib").resolve(System.mapLibraryName(NAME));
    if (!Files.exists(library)) {
      return false;
    }
    System.load(library.toString());
    return true;
  }
}
