package org.apache.nifi.processors.iceberg.plan.follow;

import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a cursor keeps of the settings that it was made with.
 *
 * @param fingerprint of all of them, as they were typed
 * @param meanings a short digest of the meaning of each of {@link #NAMES}, joined by dots; empty in the first release's cursors
 */
public record SettingsStamp(String fingerprint, String meanings) {
    /** Cursors store the digests in this order. */
    private static final List<String> NAMES =
            List.of("Read Mode", "Branch or Tag", "Columns", "Filter", "SQL Time Zone", "Updates", "Key Columns");

    private static final int DIGEST_BYTES = 4;

    /** @param meanings in the order of the names; empty for a setting that is at its default */
    static SettingsStamp of(String fingerprint, List<String> meanings) {
        return new SettingsStamp(
                fingerprint,
                meanings.stream()
                        .map(meaning -> meaning.isEmpty()
                                ? ""
                                : HexFormat.of().formatHex(DigestUtils.sha256(meaning), 0, DIGEST_BYTES))
                        .collect(Collectors.joining(".")));
    }

    /** The names of the settings that mean something else in the other stamp. Null if this one does not tell. */
    @Nullable
    List<String> changedIn(SettingsStamp other) {
        String[] before = meanings.split("\\.", -1);
        String[] after = other.meanings.split("\\.", -1);
        return before.length != NAMES.size()
                ? null
                : IntStream.range(0, NAMES.size())
                        .filter(index -> !before[index].equals(after[index]))
                        .mapToObj(NAMES::get)
                        .toList();
    }
}
