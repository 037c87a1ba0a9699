package org.apache.nifi.processors.iceberg.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

class OutOfLineTest {
    @Test
    void resultsAndFailuresPassAsTheyAre() {
        assertThat(OutOfLine.call(() -> "result")).isEqualTo("result");
        for (Exception failure : List.of(new EOFException(), new CancellationException())) {
            assertThatThrownBy(() -> OutOfLine.call(() -> {
                        throw failure;
                    }))
                    .isSameAs(failure);
        }
        Error error = new OutOfMemoryError();
        assertThatThrownBy(() -> OutOfLine.call(() -> {
                    throw error;
                }))
                .isSameAs(error);
    }
}
