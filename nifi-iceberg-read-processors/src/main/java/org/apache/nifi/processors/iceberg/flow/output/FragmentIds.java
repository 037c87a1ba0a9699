package org.apache.nifi.processors.iceberg.flow.output;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes a {@code fragment.identifier} from what is read, so that a FlowFile which is repeated has it again. */
public final class FragmentIds {
    private FragmentIds() {}

    public static String of(@Nullable Object... parts) {
        String text = Arrays.stream(parts).map(String::valueOf).collect(Collectors.joining("\0"));
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
    }
}
