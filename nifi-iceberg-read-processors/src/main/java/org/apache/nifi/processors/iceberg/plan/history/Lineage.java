package org.apache.nifi.processors.iceberg.plan.history;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/** A snapshot and its surviving ancestors. They are looked up only as far back as a question needs. */
public final class Lineage {
    private final Table table;
    private final List<Snapshot> newestFirst = new ArrayList<>();
    private final Map<Long, Integer> places = new HashMap<>();
    private @Nullable Parentage oldest;
    private boolean complete;

    public Lineage(Table table, @Nullable Snapshot head) {
        this.table = table;
        add(head);
    }

    private void add(@Nullable Snapshot snapshot) {
        if (snapshot == null) {
            complete = true;
            return;
        }
        if (places.putIfAbsent(snapshot.snapshotId(), newestFirst.size()) != null) {
            throw IcebergReadException.data(
                    "The table's metadata makes snapshot %d its own ancestor".formatted(snapshot.snapshotId()));
        }
        newestFirst.add(snapshot);
        oldest = new Parentage(table, snapshot);
    }

    private void walkUntil(BooleanSupplier found) {
        while (!complete && !found.getAsBoolean()) {
            add(Objects.requireNonNull(oldest).survivor());
        }
    }

    /** Newest first. */
    public List<Snapshot> all() {
        walkUntil(() -> false);
        return newestFirst;
    }

    /** The newest so many, newest first. */
    public List<Snapshot> newest(int count) {
        walkUntil(() -> newestFirst.size() >= count);
        return newestFirst.subList(0, count);
    }

    /** How many commits lead from a position to the head, or null if none do. */
    public @Nullable Integer commitsAfter(Position position) {
        Long id = position.snapshotId();
        walkUntil(() -> places.containsKey(id));
        if (places.containsKey(id)) {
            return places.get(id);
        }
        boolean leadsOn = id == null
                ? oldest == null || oldest.isFirstCommit()
                : oldest != null && table.snapshot(id) == null && oldest.isChildOf(position);
        return leadsOn ? newestFirst.size() : null;
    }

    public boolean leadsOnFrom(Position position) {
        return commitsAfter(position) != null;
    }

    /** The place from which the oldest ancestor leads on. */
    public Position origin() {
        all();
        return oldest == null || oldest.isFirstCommit() ? Position.EMPTY_TABLE : oldest.before();
    }
}
