package org.apache.nifi.processors.iceberg.record;

import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** The FlowFile's stream as a writer gets it. It stays open, and its failures can be told from the writer's own. */
final class BorrowedOutput extends OutputStream {
    private final OutputStream out;
    private @Nullable Exception failure;

    BorrowedOutput(OutputStream out) {
        this.out = out;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
            out.write(bytes, offset, length);
        } catch (IOException | RuntimeException ours) {
            failure = ours;
            throw ours;
        }
    }

    /** Throws what the stream threw, however the writer wrapped or swallowed it. */
    void rethrowFailure() throws IOException {
        if (failure instanceof IOException checked) {
            throw checked;
        }
        if (failure instanceof RuntimeException unchecked) {
            throw unchecked;
        }
    }
}
