package org.apache.nifi.processors.iceberg.error;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Keeps text from attributes, tables and servers from starting a line of its own in NiFi's log. */
public final class LogText {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    private LogText() {}

    public static boolean isOneLine(String text) {
        return !CONTROL.matcher(text).find();
    }

    public static String oneLine(@Nullable Object text) {
        return CONTROL.matcher(String.valueOf(text))
                .replaceAll(control -> Matcher.quoteReplacement(
                        "\\u%04x".formatted((int) control.group().charAt(0))));
    }

    /** A stand-in with the stack traces of the failure and its causes, and each of their messages on one line. */
    public static Throwable trace(Throwable failure) {
        Throwable trace = null;
        for (Throwable link : ExceptionUtils.getThrowableList(failure).reversed()) {
            trace = new Trace(link, trace);
        }
        return Objects.requireNonNull(trace);
    }

    private static final class Trace extends Exception {
        private static final long serialVersionUID = 1L;

        private final String type;

        Trace(Throwable original, @Nullable Throwable cause) {
            super(oneLine(original.getMessage()), cause);
            type = original.getClass().getName();
            setStackTrace(original.getStackTrace());
        }

        @Override
        public String toString() {
            return type + ": " + getMessage();
        }
    }
}
