package org.apache.nifi.processors.iceberg.rig.bench;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;

/** Runs inside NiFi. Emits a burst of requests, each with a key of its own as the first parameter. */
public final class EmitKeys extends AbstractProcessor {
    static final String COUNT = "count";
    static final String BOUND = "bound";

    private static final Relationship SUCCESS =
            new Relationship.Builder().name("success").build();

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(SUCCESS);
    }

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return Stream.of(COUNT, BOUND)
                .map(name -> new PropertyDescriptor.Builder()
                        .name(name)
                        .addValidator(Validator.VALID)
                        .build())
                .toList();
    }

    @Override
    public void onTrigger(ProcessContext context, ProcessSession session) {
        new Random()
                .longs(
                        context.getProperty(COUNT).asInteger(),
                        0,
                        context.getProperty(BOUND).asLong())
                .forEach(key -> session.transfer(
                        session.putAttribute(session.create(), "sql.args.1.value", Long.toString(key)), SUCCESS));
    }
}
