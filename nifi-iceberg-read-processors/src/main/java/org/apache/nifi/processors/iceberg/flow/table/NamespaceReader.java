package org.apache.nifi.processors.iceberg.flow.table;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.catalog.source.Revision;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.error.LogText;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.Relationships;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.apache.nifi.processors.iceberg.flow.state.CursorBook;
import org.apache.nifi.processors.iceberg.name.TablePattern;
import org.apache.nifi.processors.iceberg.plan.follow.Lag;
import org.apache.nifi.processors.iceberg.plan.follow.Start;
import org.apache.nifi.processors.iceberg.plan.history.History;
import org.jspecify.annotations.Nullable;

/**
 * Reads the tables that match a pattern, in turns. A table that has much to deliver goes to the back of the queue after a short
 * while, and meanwhile the others are polled again.
 */
final class NamespaceReader implements RequestReader {
    private static final long TURN_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long LEAST_NANOS_BETWEEN_POLLS = TimeUnit.SECONDS.toNanos(10);

    private final ReadJob job;
    private final Run run;
    private final TablePattern pattern;
    private final CursorBook book;
    private final Deque<Turn> queue = new ArrayDeque<>();

    /** Those that have had their share of this run's commits. */
    private final Set<TableIdentifier> capped = new HashSet<>();

    /** The UUIDs that this poll has seen, by full name. */
    private final Map<String, String> identities = new HashMap<>();

    private Set<String> listed = Set.of();
    private boolean begun;
    private boolean sawAll;
    private int unseen;
    private long polledAt;
    private long turnBegan;
    private boolean delivered;

    private static final class Turn {
        final TableIdentifier name;
        boolean seen;

        @Nullable
        TableReader reader;

        @Nullable
        String revision;

        Turn(TableIdentifier name) {
            this.name = name;
        }
    }

    NamespaceReader(ReadJob job, TablePattern pattern) {
        this.job = job;
        this.run = job.run();
        this.pattern = pattern;
        this.book = new CursorBook(run.context());
    }

    @Override
    public boolean advance() {
        if (!begun || (job.follows() && unseen == 0 && run.workingNanos() - polledAt > LEAST_NANOS_BETWEEN_POLLS)) {
            poll();
        }
        Turn turn = queue.peek();
        if (turn != null) {
            take(turn);
        }
        return !queue.isEmpty();
    }

    private List<TableIdentifier> list() {
        return run.ask(
                "the tables of " + pattern.namespace(), () -> job.catalog().list(pattern.namespace()));
    }

    private void poll() {
        List<TableIdentifier> all = list();
        begun = true;
        sawAll = true;
        identities.clear();
        listed = all.stream().map(TableIdentifier::toString).collect(Collectors.toSet());
        job.memory().forgetAllBut(Set.copyOf(all));
        Set<TableIdentifier> queued = queue.stream().map(turn -> turn.name).collect(Collectors.toSet());
        List<Turn> turns = all.stream()
                .filter(name -> pattern.matches(name.name()) && !queued.contains(name) && !capped.contains(name))
                .map(Turn::new)
                .toList();
        queue.addAll(turns);
        unseen = turns.size();
        if (unseen == 0) {
            endPoll();
        }
    }

    private void take(Turn turn) {
        String subject = turn.name.toString();
        AtomicBoolean more = new AtomicBoolean();
        if (turn.seen || run.backoff().isDue(subject)) {
            IcebergReadException failure = run.attempt(() -> more.set(advance(turn)));
            if (failure != null) {
                fail(turn, failure);
            }
            if (!more.get()) {
                run.backoff().note(subject, failure != null);
            }
            sawAll &= failure == null || turn.reader != null || book.text(subject) != null;
        } else {
            sawAll &= book.text(subject) != null;
        }
        boolean first = !turn.seen;
        turn.seen = true;
        if (!more.get()) {
            finish(turn);
        } else if (queue.size() > 1 && run.workingNanos() - turnBegan > TURN_NANOS) {
            endTurn();
            queue.add(turn);
        }
        if (first && --unseen == 0) {
            endPoll();
        }
    }

    private boolean advance(Turn turn) {
        if (!turn.seen) {
            turnBegan = run.workingNanos();
            turn.reader = open(turn);
        }
        TableReader reader = turn.reader;
        if (reader == null) {
            return false;
        }
        if (reader.advance()) {
            return true;
        }
        if (reader.isCapped()) {
            capped.add(turn.name);
        } else if (job.follows()) {
            job.memory().noteCaughtUp(turn.name, turn.revision, book.text(turn.name.toString()));
        }
        return false;
    }

    /** Null for a table that is unchanged, gone or not Iceberg's. */
    private @Nullable TableReader open(Turn turn) {
        String name = turn.name.toString();
        Revision revision = job.memory().revisionOf(turn.name, book.text(name));
        Table table = run.find(job.catalog(), turn.name, revision).orElse(null);
        if (table == null) {
            if (revision.isUnchanged()) {
                job.gauge(turn.name, Lag.NONE);
            }
            return null;
        }
        turn.revision = revision.seen();
        String uuid = History.identityOf(table);
        identities.put(name, uuid);
        if (!book.isFor(name, uuid)) {
            // One table may be registered under two names, and each then has a cursor of its own.
            book.names().stream()
                    .filter(old -> book.isFor(old, uuid) && (!listed.contains(old) || !uuid.equals(identityOf(old))))
                    .findFirst()
                    .ifPresent(old -> book.exchange(run, old, name));
        }
        boolean isNew = book.hasStarted() && job.settings().start() instanceof Start.Latest;
        return new TableReader(
                isNew ? job.startingFrom(new Start.WholeTable()) : job, turn.name, book.storeOf(name), table);
    }

    private String identityOf(String fullName) {
        return identities.computeIfAbsent(
                fullName, same -> find(same).map(History::identityOf).orElse(""));
    }

    private Optional<Table> find(String fullName) {
        return pattern.nameIn(fullName).filter(name -> !name.isEmpty()).flatMap(name -> {
            String namespace = fullName.substring(0, Math.max(0, fullName.length() - name.length() - 1));
            Namespace levels = pattern.namespace().length() == 1 ? Namespace.of(namespace) : pattern.namespace();
            return run.find(job.catalog(), TableIdentifier.of(levels, name), new Revision(null));
        });
    }

    private void fail(Turn turn, IcebergReadException failure) {
        run.report("Cannot read " + turn.name, failure);
        Map<String, String> diagnosis = new HashMap<>(Attributes.ofFailure(Attributes.READ_ERROR, failure));
        diagnosis.putAll(
                Map.of(Attributes.NAMESPACE, turn.name.namespace().toString(), Attributes.TABLE, turn.name.name()));
        if (turn.reader != null) {
            diagnosis.putAll(turn.reader.unfinished());
        }
        if (run.hasRoom(Relationships.FAILURE)) {
            try (Transaction transaction = run.begin()) {
                transaction.fail(null, diagnosis, Relationships.FAILURE);
                transaction.commit();
            }
        }
    }

    private void finish(Turn turn) {
        if (turn.reader != null) {
            delivered |= !turn.reader.foundNothing();
            turn.reader.noteLag();
        }
        endTurn();
    }

    private void endTurn() {
        unload();
        queue.remove();
        run.release();
        turnBegan = run.workingNanos();
    }

    /** A table that did not load may be a missing one under its new name. */
    private void endPoll() {
        polledAt = run.workingNanos();
        if (!job.follows()) {
            return;
        }
        for (String name : book.names()) {
            if (sawAll
                    && !listed.contains(name)
                    && pattern.nameIn(name).isPresent()
                    && find(name).isEmpty()) {
                forget(name, pattern.nameIn(name).orElseThrow());
            }
        }
        book.markStarted(run);
    }

    private void forget(String fullName, String name) {
        try (Transaction transaction = run.begin()) {
            if (!name.isEmpty() && pattern.matches(name)) {
                String news = "The table was dropped, or renamed to a name that does not match the Table Pattern";
                run.logger().warn("{}: {}", LogText.oneLine(fullName), news);
                Map<String, String> diagnosis =
                        new HashMap<>(Attributes.ofFailure(Attributes.READ_ERROR, IcebergReadException.data(news)));
                diagnosis.putAll(Map.of(
                        Attributes.NAMESPACE,
                        pattern.namespace().toString(),
                        Attributes.TABLE,
                        name,
                        Attributes.TABLE_DROPPED,
                        "true"));
                transaction.fail(null, diagnosis, Relationships.FAILURE);
            }
            book.storeOf(fullName).commit(transaction, null);
        }
    }

    @Override
    public boolean foundNothing() {
        return !delivered;
    }

    @Override
    public void unload() {
        Turn turn = queue.peek();
        if (turn != null && turn.reader != null) {
            turn.reader.unload();
        }
    }

    @Override
    public void noteLagAfresh() {
        unload();
        Map<TableIdentifier, Turn> turns = queue.stream().collect(Collectors.toMap(turn -> turn.name, turn -> turn));
        for (TableIdentifier name : list()) {
            String cursor = book.text(name.toString());
            TableReader begunReader = turns.containsKey(name) ? turns.get(name).reader : null;
            // Whatever is wrong with a table is reported in its turn.
            run.attempt(() -> {
                if (begunReader != null) {
                    begunReader.noteLagAfresh();
                } else if (cursor != null && pattern.matches(name.name())) {
                    run.find(job.catalog(), name, job.memory().revisionOf(name, cursor))
                            .ifPresent(table ->
                                    new TableReader(job, name, book.storeOf(name.toString()), table).noteLag());
                }
            });
            run.release();
        }
    }
}
