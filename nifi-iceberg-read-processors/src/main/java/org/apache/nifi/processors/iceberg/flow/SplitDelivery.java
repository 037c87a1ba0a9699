package org.apache.nifi.processors.iceberg.flow;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Table;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processors.iceberg.plan.History;
import org.apache.nifi.processors.iceberg.split.RowSplit;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.split.SplitDocument;
import org.apache.nifi.processors.iceberg.split.SplitJson;
import org.apache.nifi.processors.iceberg.work.Source;

/** Emits one FlowFile for each split of a step. */
final class SplitDelivery implements Delivery {
    /** Back pressure sees only what is committed, so this is how far a queue can be overfilled. */
    private static final int SPLITS_PER_COMMIT = 20;

    private final Run run;
    private final long splitBytes;
    private final Map<String, String> inherited;

    SplitDelivery(Run run, long splitBytes, Map<String, String> inherited) {
        this.run = run;
        this.splitBytes = splitBytes;
        this.inherited = inherited;
    }

    @Override
    public long splitBytes() {
        return splitBytes;
    }

    @Override
    public void deliver(PlannedStep step, Checkpoint checkpoint) {
        long planned = step.plan().metrics().splits();
        // A split without files lets the flow see that the read is complete, and that the table is empty.
        boolean placeholder = planned == 0 && step.evenIfEmpty();
        Lookahead<Split> splits =
                new Lookahead<>(placeholder ? Source.of(List.of(new RowSplit(List.of()))) : step.splits());
        Progress progress = step.progress();
        while (true) {
            run.awaitRoom(Relationships.SUCCESS);
            try (Transaction transaction = run.begin()) {
                int emitted = 0;
                for (; emitted < SPLITS_PER_COMMIT && splits.peek() != null; emitted++) {
                    emit(
                            transaction.session(),
                            step,
                            Objects.requireNonNull(splits.next()),
                            progress.fragments() + emitted,
                            Math.max(1, planned));
                }
                transaction.count("Splits listed", emitted);
                Split next = splits.peek();
                if (next == null) {
                    checkpoint.finish(transaction, progress.fragments() + emitted);
                    return;
                }
                progress = progress.after(emitted, 0, progress.splitIndex() + emitted, next.key(), 0);
                checkpoint.reach(transaction, progress);
            }
        }
    }

    private void emit(ProcessSession session, PlannedStep step, Split split, long index, long count) {
        Table table = step.read().table().table();
        byte[] document = SplitJson.write(SplitDocument.of(
                step.name(), History.identityOf(table), step.read().spec(), split));
        String readId = step.progress().fragmentId();
        Map<String, String> attributes = new HashMap<>(inherited);
        attributes.putAll(step.attributes());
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
        FlowFile flowFile =
                session.putAllAttributes(session.write(session.create(), out -> out.write(document)), attributes);
        session.getProvenanceReporter().receive(flowFile, table.location());
        session.transfer(flowFile, Relationships.SUCCESS);
    }
}
