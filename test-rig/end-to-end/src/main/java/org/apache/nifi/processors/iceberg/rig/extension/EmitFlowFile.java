package org.apache.nifi.processors.iceberg.rig.extension;

import java.util.Set;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;

/** Emits one empty FlowFile on each trigger, with its dynamic properties as attributes. */
public final class EmitFlowFile extends AbstractProcessor {
    private static final Relationship SUCCESS =
            new Relationship.Builder().name("success").build();

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(SUCCESS);
    }

    @Override
    protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .dynamic(true)
                .addValidator(Validator.VALID)
                .build();
    }

    @Override
    public void onTrigger(ProcessContext context, ProcessSession session) {
        session.transfer(session.putAllAttributes(session.create(), context.getAllProperties()), SUCCESS);
    }
}
