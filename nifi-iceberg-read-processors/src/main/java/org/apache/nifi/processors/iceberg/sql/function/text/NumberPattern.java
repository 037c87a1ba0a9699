package org.apache.nifi.processors.iceberg.sql.function.text;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.jspecify.annotations.Nullable;

/**
 * A pattern of PostgreSQL's to_char for numbers.
 *
 * @param whole has 9 for a digit, 0 for a digit that is always written, and commas
 * @param fraction null if there is no point
 */
record NumberPattern(
        boolean padded,
        String currency,
        boolean signed,
        String whole,
        @Nullable String fraction,
        boolean trailingMinus) {
    private static final Pattern FORM = Pattern.compile("(FM)?(\\$?)(S?)([90,]{1,60})(?:\\.([90]{0,60}))?(MI)?");

    static NumberPattern parse(String pattern) {
        Matcher parts =
                FORM.matcher(pattern.toUpperCase(Locale.ROOT).replace('D', '.').replace('G', ','));
        if (!parts.matches()) {
            throw IcebergReadException.configuration("The number pattern " + ValueErrors.quote(pattern)
                    + " is not supported. Write one like 'FM999,990.00'");
        }
        return new NumberPattern(
                parts.group(1) == null,
                parts.group(2),
                !parts.group(3).isEmpty(),
                parts.group(4),
                parts.group(5),
                parts.group(6) != null);
    }

    String format(BigDecimal value) {
        String places = Objects.requireNonNullElse(fraction, "");
        BigDecimal rounded = value.setScale(places.length(), RoundingMode.HALF_UP);
        String[] digits = (rounded.abs().toPlainString() + ".").split("\\.", -1);
        String slots = whole.replace(",", "");
        int leastDigits = slots.contains("0") ? slots.length() - slots.indexOf('0') : 0;
        String decimals = padded
                ? digits[1]
                : StringUtils.rightPad(StringUtils.stripEnd(digits[1], "0"), places.lastIndexOf('0') + 1, '0');
        String integer =
                StringUtils.leftPad(digits[0].equals("0") && !decimals.isEmpty() ? "" : digits[0], leastDigits, '0');
        String number = integer.length() > slots.length()
                ? (whole + (fraction == null ? "" : "." + fraction)).replaceAll("\\d", "#")
                : grouped(integer) + (fraction == null ? "" : "." + decimals);
        String sign = rounded.signum() < 0 ? "-" : signed ? "+" : padded ? " " : "";
        int width = padded ? whole.length() + (fraction == null ? 0 : places.length() + 1) + 1 : 0;
        return currency + StringUtils.leftPad(trailingMinus ? number + sign : sign + number, width);
    }

    private String grouped(String digits) {
        StringBuilder text = new StringBuilder();
        int left = digits.length();
        for (int slot = whole.length() - 1; left > 0; slot--) {
            text.append(whole.charAt(slot) == ',' ? ',' : digits.charAt(--left));
        }
        return text.reverse().toString();
    }
}
