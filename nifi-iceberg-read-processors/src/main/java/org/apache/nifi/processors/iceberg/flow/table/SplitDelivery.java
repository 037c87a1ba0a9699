package org.apache.nifi.processors.iceberg.flow.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.Relationships;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.apache.nifi.processors.iceberg.flow.state.Progress;
import org.apache.nifi.processors.iceberg.plan.history.History;
import org.apache.nifi.processors.iceberg.split.RowSplit;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.split.SplitDocument;
import org.apache.nifi.processors.iceberg.split.SplitJson;
import org.apache.nifi.processors.iceberg.work.PeekingSource;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Emits one FlowFile for each split of a step. */
final class SplitDelivery implements Delivery {
    /** Back pressure sees only what is committed, so this is how far a queue can be overfilled. */
    private static final int SPLITS_PER_COMMIT = 20;

    private final Run run;
    private final long splitBytes;
    private final @Nullable Transaction request;
    private final @Nullable FlowFile input;

    /** @param request the transaction that holds the input; null if a cursor is kept, with which all splits must be committed */
    SplitDelivery(Run run, long splitBytes, @Nullable Transaction request, @Nullable FlowFile input) {
        this.run = run;
        this.splitBytes = splitBytes;
        this.request = request;
        this.input = input;
    }

    @Override
    public long splitBytes() {
        return splitBytes;
    }

    @Override
    public String portioning() {
        return "splits " + splitBytes;
    }

    @Override
    public Optional<String> requester() {
        return Optional.ofNullable(input).map(flowFile -> flowFile.getAttribute(CoreAttributes.UUID.key()));
    }

    @Override
    public Emitter open(PlannedStep step, Checkpoint checkpoint) {
        long planned = step.plan().metrics().splits();
        // A split without files lets the flow see that the read is complete, and that the table is empty.
        boolean placeholder = planned == 0 && step.evenIfEmpty();
        PeekingSource<Split> splits =
                new PeekingSource<>(placeholder ? Source.of(List.of(new RowSplit(List.of()))) : step.splits());
        return new Emitter() {
            private Progress progress = step.progress();

            @Override
            public boolean emit() {
                try (Transaction transaction = run.begin()) {
                    List<Split> some = new ArrayList<>();
                    while (some.size() < SPLITS_PER_COMMIT && splits.peek() != null) {
                        some.add(Objects.requireNonNull(splits.next()));
                    }
                    Split next = splits.peek();
                    // The last splits are committed with the input, so a request that is put back has completed no
                    // read.
                    FlowFile parent = next == null && request != null ? input : null;
                    Transaction holder = parent == null ? transaction : Objects.requireNonNull(request);
                    int emitted = 0;
                    for (Split split : some) {
                        write(holder, parent, step, split, progress.fragments() + emitted++, Math.max(1, planned));
                    }
                    holder.count("Splits listed", emitted);
                    if (next == null) {
                        checkpoint.finish(transaction, progress.fragments() + emitted);
                        return false;
                    }
                    progress = progress.after(emitted, 0, progress.splitIndex() + emitted, next.key(), 0);
                    checkpoint.reach(transaction, progress);
                    return true;
                }
            }
        };
    }

    private void write(
            Transaction transaction, @Nullable FlowFile parent, PlannedStep step, Split split, long index, long count) {
        ProcessSession session = transaction.session();
        Table table = step.read().table().table();
        byte[] document = SplitJson.write(SplitDocument.of(
                step.name(), History.identityOf(table), step.read().spec(), split));
        String readId = step.progress().fragmentId();
        Map<String, String> attributes = Attributes.inheritedFrom(input);
        attributes.putAll(step.attributes());
        if (index > 0) {
            attributes.remove(Attributes.SCHEMA_CHANGE);
        }
        attributes.put(Attributes.RECORD_COUNT, "1");
        attributes.put(Attributes.MIME_TYPE, "application/json");
        attributes.put(Attributes.FILENAME, Attributes.filename(step.name().name(), readId, index, ".split.json"));
        attributes.put(Attributes.FRAGMENT_ID, readId);
        attributes.put(Attributes.FRAGMENT_INDEX, Long.toString(index));
        attributes.put(Attributes.FRAGMENT_COUNT, Long.toString(count));
        attributes.put(Attributes.READ_ID, readId);
        attributes.put(Attributes.SPLIT_INDEX, Long.toString(index));
        attributes.put(Attributes.SPLIT_COUNT, Long.toString(count));
        attributes.put(Attributes.ORDER_GROUP, step.order().group());
        attributes.put(
                Attributes.ORDER_INDEX,
                Long.toString(step.order().index() + index - step.progress().fragments()));
        FlowFile flowFile = parent == null ? session.create() : transaction.childOf(parent);
        flowFile = session.putAllAttributes(session.write(flowFile, out -> out.write(document)), attributes);
        if (parent == null) {
            session.getProvenanceReporter().receive(flowFile, table.location());
        }
        session.transfer(flowFile, Relationships.SUCCESS);
    }
}
