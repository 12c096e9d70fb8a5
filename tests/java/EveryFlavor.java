import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a test once for each {@link Flavor}. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(Flavor.class)
@interface EveryFlavor {}
