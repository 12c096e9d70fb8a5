import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The settings of a word such as "rma,call=put,bytes=64K". */
final class Row {
  private final Map<String, String> settings = new HashMap<>();

  Row(String word) {
    for (String part : word.split(",")) {
      String[] pair = part.split("=");
      settings.put(pair[0], pair[pair.length - 1]);
    }
  }

  int number(String key, int otherwise) {
    String value = settings.getOrDefault(key, String.valueOf(otherwise));
    int shift = value.endsWith("K") ? 10 : value.endsWith("M") ? 20 : 0;
    return Integer.parseInt(value.replaceAll("[KM]", "")) << shift;
  }

  <T extends Enum<T>> T choice(String key, T otherwise) {
    String value = settings.getOrDefault(key, otherwise.name());
    return Enum.valueOf(otherwise.getDeclaringClass(), value.toUpperCase(Locale.ROOT));
  }
}
