package mpi;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.Arrays;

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
    if (loadNearJar() || loadNear(launcher(), 2) || loadFromSearchPath()) {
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

  private static boolean loadNearJar() {
    CodeSource source = NativeLoader.class.getProtectionDomain().getCodeSource();
    try {
      return source != null && source.getLocation().getProtocol().equals("file")
          && loadNear(source.getLocation().toURI().getPath(), 3);
    } catch (URISyntaxException unusable) {
      return false;
    }
  }

  private static String launcher() {
    return ProcessHandle.current().parent().flatMap(p -> p.info().command()).orElse("");
  }

  private static boolean loadFromSearchPath() {
    return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(":"))
        .anyMatch(folder -> folder.startsWith("/") && loadNear(folder + "/mpiexec", 2));
  }

  /** Tries the install whose prefix is {@code depth} levels above a file. */
  private static boolean loadNear(String file, int depth) {
    if (file == null || !file.startsWith("/")) {
      return false;
    }
    try {
      Path prefix = Path.of(file).toRealPath().resolve("../".repeat(depth)).normalize();
      System.load(prefix.resolve("lib/" + System.mapLibraryName(NAME)).toRealPath().toString());
      return true;
    } catch (IOException absent) {
      return false;
    }
  }
}
