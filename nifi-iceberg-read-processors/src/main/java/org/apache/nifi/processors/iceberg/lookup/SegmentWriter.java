package org.apache.nifi.processors.iceberg.lookup;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BatchBuilder;
import org.apache.nifi.processors.iceberg.batch.RowKeys;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.memory.MemoryLease;
import org.jspecify.annotations.Nullable;

/** Takes rows in the order of their hashes, and writes what is left of them once equal rows are added up. */
final class SegmentWriter {
    /** A lookup decodes a whole page, and each page takes eight bytes of heap even when it is on disk. */
    private static final int PAGE_ROWS = 16;

    private static final int PAGE_BYTES = 4 << 10;
    static final int CHUNK_BYTES = 64 << 10;

    private final LookupLayout layout;
    private final Segment segment;
    private final MemoryAccount crowd;
    private final List<CountedRow> group = new ArrayList<>();
    private final ByteArrayOutputStream chunk = new ByteArrayOutputStream();
    private final List<Integer> pageHashes = new ArrayList<>();
    private final List<Integer> offsets = new ArrayList<>();

    private int groupHash;
    private BatchBuilder page;
    private int[] hashes = new int[PAGE_ROWS];
    private long[] counts = new long[PAGE_ROWS];
    private long rows;
    private long count;
    private @Nullable String repeatedKey;

    SegmentWriter(LookupLayout layout, SegmentStore store, MemoryLease memory) {
        this.layout = layout;
        this.segment = store.create();
        this.crowd = memory.essential("the rows that share one key of a lookup table");
        this.page = new BatchBuilder(layout.read, PAGE_ROWS);
    }

    void add(int hash, Batch batch, int row) {
        if (hash != groupHash) {
            endGroup();
            groupHash = hash;
        }
        group.add(CountedRow.at(batch, row));
        if (group.size() > PAGE_ROWS) {
            // Each is held, compared, copied and encoded.
            crowd.reserve(256 + 4 * batch.bytes() / batch.size());
        }
    }

    private void endGroup() {
        List<CountedRow> net = CountedRow.net(group);
        if (repeatedKey == null
                && (net.size() > 1 || (net.size() == 1 && net.getFirst().count() > 1))) {
            noteRepeat(net);
        }
        for (CountedRow row : net) {
            if (page.size() == hashes.length) {
                hashes = Arrays.copyOf(hashes, 2 * page.size());
                counts = Arrays.copyOf(counts, 2 * page.size());
            }
            hashes[page.size()] = groupHash;
            counts[page.size()] = row.count();
            page.append(row.batch(), row.index());
            count += row.count();
        }
        if (page.size() >= PAGE_ROWS || page.bytes() >= PAGE_BYTES) {
            endPage();
        }
        if (group.size() > PAGE_ROWS) {
            crowd.releaseAll();
        }
        group.clear();
    }

    private void noteRepeat(List<CountedRow> sameHash) {
        Map<ByteBuffer, Long> byKey = new HashMap<>();
        for (CountedRow row : sameHash) {
            byte[] key = new RowKeys(layout.keyColumns(row.batch())).key(row.index());
            if (byKey.merge(ByteBuffer.wrap(key), row.count(), Long::sum) > 1) {
                repeatedKey = layout.keyInWords(row);
                return;
            }
        }
    }

    private void endPage() {
        rows += page.size();
        pageHashes.add(hashes[0]);
        offsets.add(chunk.size());
        chunk.writeBytes(Page.encode(hashes, layout.counted(page.build(), counts)));
        page = new BatchBuilder(layout.read, PAGE_ROWS);
        if (chunk.size() >= CHUNK_BYTES) {
            endChunk();
        }
    }

    private void endChunk() {
        offsets.add(chunk.size());
        chunk.writeBytes(new byte[Long.BYTES]);
        segment.add(toArray(pageHashes), toArray(offsets), chunk.toByteArray());
        chunk.reset();
        pageHashes.clear();
        offsets.clear();
    }

    private static int[] toArray(List<Integer> values) {
        return values.stream().mapToInt(Integer::intValue).toArray();
    }

    Segment finish() {
        endGroup();
        if (page.size() > 0) {
            endPage();
        }
        if (!pageHashes.isEmpty()) {
            endChunk();
        }
        segment.finish(rows, count, repeatedKey);
        return segment;
    }
}
