package org.apache.nifi.processors.iceberg.flow.run;

import org.apache.nifi.processor.Relationship;

/** The relationships that several processors share. */
public final class Relationships {
    public static final Relationship SUCCESS = new Relationship.Builder()
            .name("success")
            .description("What was read from the table.")
            .build();
    public static final Relationship FAILURE = new Relationship.Builder()
            .name("failure")
            .description(
                    "The input FlowFile, or an empty one if there is no input, with attributes that give the cause of the failure.")
            .build();
    public static final Relationship ORIGINAL = new Relationship.Builder()
            .name("original")
            .description("The input FlowFile, once all that it asked for is delivered.")
            .autoTerminateDefault(true)
            .build();
    public static final Relationship RETRY = new Relationship.Builder()
            .name("retry")
            .description(
                    "A split that met a transient error, penalised. None of its rows were delivered, so it can be sent here again.")
            .build();

    private Relationships() {}
}
