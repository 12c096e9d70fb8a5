import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a test once for each {@link Flavor} whose memory is fixed when the window is made. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(value = Flavor.class, mode = EnumSource.Mode.EXCLUDE, names = "DYNAMIC")
@interface FixedFlavors {}
