package org.apache.nifi.processors.iceberg.flow.state;

import org.apache.nifi.processors.iceberg.plan.follow.Lag;
import org.jspecify.annotations.Nullable;

/**
 * What is kept beside a cursor, about its output and its user's wishes.
 *
 * @param schemaId that of the last output; null if it is not known
 * @param reload the entry of Reload Tables that has been obeyed; null if there is none
 */
public record Notes(@Nullable Integer schemaId, @Nullable String reload, Lag lag) {
    public static final Notes NONE = new Notes(null, null, Lag.NONE);

    public Notes behind(Lag now) {
        return new Notes(schemaId, reload, now);
    }
}
