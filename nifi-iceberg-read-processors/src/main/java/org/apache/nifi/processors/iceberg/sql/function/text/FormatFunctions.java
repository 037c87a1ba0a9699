package org.apache.nifi.processors.iceberg.sql.function.text;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;
import static org.apache.nifi.processors.iceberg.sql.function.definition.Macro.macro;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.IllegalFormatException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Arguments;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.TextCasts;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** Puts values into a pattern. */
public final class FormatFunctions {
    private static final Pattern BRACES = Pattern.compile(
            "\\{(?<index>\\d{0,3})(?::(?<flags>[<>]?[+0]{0,2})(?<width>\\d{0,4})(?<comma>,?)(?<digits>\\.\\d{1,3})?(?<kind>[sdfex]?))?}");
    private static final Pattern PERCENT =
            Pattern.compile("%(?:(?<index>\\d{1,3})\\$)?(?<options>[-+ ,0(]*\\d{0,4}(?:\\.\\d{1,3})?)(?<kind>.?)");

    /** @param operand counted from 1, or 0 for plain text */
    private record Piece(String text, int operand) {}

    private FormatFunctions() {}

    public static List<NamedFunction> all() {
        return List.of(
                function("FORMAT", "FORMAT_STRING", "PRINTF")
                        .takes(OperandKind.TEXT)
                        .optionally(OperandKind.ANY)
                        .andMore()
                        .as(FormatFunctions::format)
                        .described(
                                "pattern, a, ...",
                                "The pattern has `%s`, `%5d`, `%,.2f`, `%e` and `%x`, or DuckDB's `{}` and `{:.2f}`. Numbers round half up."),
                macro(
                        "FORMAT_NUMBER(x, places)",
                        "FORMAT('%,.' || :places || 'f', BROUND(:x, :places))",
                        "As in Spark: `12,332.12`."),
                function("TO_CHAR")
                        .overload()
                        .takes(OperandKind.NUMBER, OperandKind.TEXT)
                        .returns(SqlTypeName.VARCHAR)
                        .as(call -> {
                            Function<Arguments, NumberPattern> pattern = call.parsed(1, NumberPattern::parse);
                            return call.rows(row -> pattern.apply(row).format(exact(row, 0)));
                        })
                        .described(
                                "number, pattern",
                                "As in PostgreSQL, with `9 0 . , D G $`, a leading `FM` or `S`, and a trailing `MI`."),
                macro(
                        "TO_NUMBER TO_DECIMAL(x)",
                        "CAST(:x AS DECIMAL(38, 0))",
                        "Rounded to a whole number, as in Snowflake."),
                macro("TRY_TO_NUMBER TRY_TO_DECIMAL(x)", "TRY_CAST(:x AS DECIMAL(38, 0))", "As `TO_NUMBER`, or NULL."),
                macro("TO_VARCHAR TO_CHAR(x)", "CAST(:x AS VARCHAR)", "The value as text."),
                macro("TO_VARCHAR(x, pattern)", "TO_CHAR(:x, :pattern)", null));
    }

    private static BigDecimal exact(Arguments row, int index) {
        return TextCasts.toNumber(String.valueOf(row.value(index)), SqlTypes.decimal(SqlTypes.DECIMAL_DIGITS, 0));
    }

    /** Each value is there twice: as it is, and then as text. */
    private static Expression format(Call call) {
        int count = call.operands().size() - 1;
        List<Expression> operands = new ArrayList<>(call.operands());
        IntStream.rangeClosed(1, count).forEach(index -> operands.add(call.convert(index, call.sqlType())));
        Function<Arguments, List<Piece>> pattern = call.parsed(0, FormatFunctions::parse);
        return call.with(operands).rows(row -> {
            StringBuilder text = new StringBuilder();
            for (Piece piece : pattern.apply(row)) {
                if (piece.operand > count) {
                    throw IcebergReadException.data(
                            "The pattern " + ValueErrors.quote(row.text(0)) + " needs more values");
                }
                text.append(piece.operand == 0 ? piece.text : print(piece, row, count));
                ValueErrors.checkLength(call.name(), text.length());
            }
            return text;
        });
    }

    private static String print(Piece piece, Arguments row, int count) {
        Object value = row.value(piece.operand);
        char kind = piece.text.charAt(piece.text.length() - 1);
        boolean exactReal = (kind == 'f' || kind == 'e') && (value instanceof Integer || value instanceof Long);
        try {
            return String.format(
                    Locale.ROOT,
                    piece.text,
                    kind == 's' ? row.text(piece.operand + count) : exactReal ? exact(row, piece.operand) : value);
        } catch (IllegalFormatException misfit) {
            throw ValueErrors.notA(row.text(piece.operand + count), piece.text);
        }
    }

    private static List<Piece> parse(String pattern) {
        boolean braces = BRACES.matcher(pattern).find();
        Matcher field = (braces ? BRACES : PERCENT).matcher(pattern);
        List<Piece> pieces = new ArrayList<>();
        int end = 0;
        int next = 1;
        for (; field.find(); end = field.end()) {
            pieces.add(new Piece(pattern.substring(end, field.start()), 0));
            String index = Objects.requireNonNullElse(field.group("index"), "");
            if (field.group().equals("%%")) {
                pieces.add(new Piece("%", 0));
            } else {
                pieces.add(new Piece(
                        braces ? ofBraces(field) : ofPercent(field, pattern),
                        index.isEmpty() ? next++ : Integer.parseInt(index) + (braces ? 1 : 0)));
            }
        }
        pieces.add(new Piece(pattern.substring(end), 0));
        return pieces;
    }

    private static String ofPercent(Matcher field, String pattern) {
        if (!field.group("kind").matches("[sdifexX]")) {
            throw IcebergReadException.configuration(
                    "The pattern " + ValueErrors.quote(pattern) + " has " + field.group() + ", which is not supported");
        }
        return "%" + field.group("options") + field.group("kind").replace('i', 'd');
    }

    private static String ofBraces(Matcher field) {
        UnaryOperator<String> part = name -> Objects.requireNonNullElse(field.group(name), "");
        String kind = StringUtils.firstNonEmpty(
                part.apply("kind"),
                part.apply("comma").isEmpty() && !part.apply("flags").contains("0") ? "s" : "d");
        if (part.apply("kind").isEmpty()
                && (!part.apply("digits").isEmpty()
                        || (!part.apply("width").isEmpty()
                                && part.apply("flags").isEmpty()))) {
            throw IcebergReadException.configuration(
                    "Write the kind of value in " + field.group() + ", as in {:.2f} or {:5d}");
        }
        boolean left = part.apply("flags").contains("<")
                || (part.apply("kind").equals("s") && !part.apply("flags").contains(">"));
        return "%" + (left && !part.apply("width").isEmpty() ? "-" : "")
                + part.apply("flags").replaceAll("[<>]", "") + part.apply("comma") + part.apply("width")
                + part.apply("digits") + kind;
    }
}
