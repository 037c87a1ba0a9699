package org.apache.nifi.processors.iceberg.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.junit.jupiter.api.DynamicTest;

/** Evaluates SQL expressions without a table, and gives their values as text. */
public final class Expressions {
    private Expressions() {}

    public static Queries queries() {
        return new Queries(name -> {
                    throw new AssertionError("No table is named, but " + name + " was asked for");
                })
                .onThreads(1);
    }

    public static String value(Queries queries, String expression) {
        Queries.Answer answer = queries.run("SELECT " + expression);
        return text(
                answer.type().fields().getFirst().type(),
                answer.rows().getFirst().getFirst());
    }

    /** Each line is an expression, then {@code =>}, and its value, or {@code !} and a part of its error. */
    public static Stream<DynamicTest> cases(Queries queries, String lines) {
        return lines.lines().filter(line -> !line.isBlank()).map(line -> {
            String expression = line.substring(0, line.lastIndexOf(" =>")).strip();
            String expected = line.substring(line.lastIndexOf(" =>") + 3).strip();
            return DynamicTest.dynamicTest(expression, () -> {
                if (expected.startsWith("!")) {
                    assertThatThrownBy(() -> value(queries, expression), "%s", expression)
                            .isInstanceOf(IcebergReadException.class)
                            .hasMessageContaining(expected.substring(1).strip());
                } else {
                    assertThat(value(queries, expression)).as(expression).isEqualTo(expected);
                }
            });
        });
    }

    public static Stream<DynamicTest> cases(String lines) {
        return cases(queries(), lines);
    }

    static String text(Type type, Object value) {
        if (value == null) {
            return "NULL";
        }
        return switch (type.typeId()) {
            case STRING -> "'" + value + "'";
            case DECIMAL -> ((BigDecimal) value).toPlainString();
            case DATE -> LocalDate.ofEpochDay((Integer) value).toString();
            case TIME -> DateTimeUtil.microsToIsoTime((Long) value);
            case TIMESTAMP ->
                DateTimeUtil.microsToIsoTimestamp((Long) value)
                        + (type.equals(Types.TimestampType.withZone()) ? "Z" : "");
            case TIMESTAMP_NANO ->
                DateTimeUtil.nanosToIsoTimestamp((Long) value)
                        + (type.equals(Types.TimestampNanoType.withZone()) ? "Z" : "");
            case BINARY, FIXED -> "x" + HexFormat.of().formatHex(ByteBuffers.toByteArray((ByteBuffer) value));
            case LIST ->
                ((List<?>) value)
                        .stream()
                                .map(element -> text(type.asListType().elementType(), element))
                                .toList()
                                .toString();
            case STRUCT ->
                IntStream.range(0, ((List<?>) value).size())
                        .mapToObj(i -> text(type.asStructType().fields().get(i).type(), ((List<?>) value).get(i)))
                        .collect(Collectors.joining(", ", "(", ")"));
            default -> value.toString();
        };
    }
}
