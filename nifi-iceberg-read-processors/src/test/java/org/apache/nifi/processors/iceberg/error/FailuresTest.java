package org.apache.nifi.processors.iceberg.error;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.Test;

class FailuresTest {
    private static ErrorKind whileReading(Throwable failure) {
        return Failures.explain(Failures.withContext("Cannot read a file", failure))
                .kind();
    }

    @Test
    void aShortageMayPass() {
        for (Throwable failure : List.of(
                new OutOfMemoryError("Java heap space"),
                new UncheckedIOException(new IOException("No space left on device")))) {
            assertThat(Failures.explain(failure).kind()).isEqualTo(ErrorKind.TRANSIENT);
            assertThat(whileReading(failure)).isEqualTo(ErrorKind.TRANSIENT);
        }
    }

    @Test
    void aMissingPermissionIsASetting() {
        assertThat(whileReading(new AccessDeniedException("/lake/a.parquet"))).isEqualTo(ErrorKind.CONFIGURATION);
    }

    @Test
    void anUnknownFailureIsOursUnlessAParserMetDamage() {
        assertThat(Failures.explain(new IllegalStateException()).kind()).isEqualTo(ErrorKind.INTERNAL);
        assertThat(whileReading(new IllegalStateException())).isEqualTo(ErrorKind.DATA);
        assertThat(whileReading(new NullPointerException())).isEqualTo(ErrorKind.INTERNAL);
    }

    @Test
    void aLoggedTraceKeepsItsFramesAndLosesItsLineBreaks() {
        String trace = ExceptionUtils.getStackTrace(
                LogText.trace(new IllegalStateException("a\nforged", new IOException("b\rforged"))));

        assertThat(trace)
                .contains(
                        "java.io.IOException: b\\u000dforged",
                        "at " + getClass().getName());
        assertThat(trace.lines()).noneMatch(line -> line.startsWith("forged"));
    }
}
