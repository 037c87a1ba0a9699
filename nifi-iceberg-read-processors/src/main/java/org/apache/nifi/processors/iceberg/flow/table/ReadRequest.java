package org.apache.nifi.processors.iceberg.flow.table;

import java.util.Map;
import org.apache.nifi.processors.iceberg.flow.run.TableRequest;
import org.apache.nifi.processors.iceberg.name.TablePattern;
import org.apache.nifi.processors.iceberg.plan.follow.ReadSettings;
import org.jspecify.annotations.Nullable;

/** What a processor's properties ask for, given the attributes of an input FlowFile or none. */
public interface ReadRequest {
    TableRequest table(Map<String, String> attributes);

    /** Null if one table is named. */
    @Nullable
    TablePattern pattern(Map<String, String> attributes);

    ReadSettings settings(Map<String, String> attributes);

    FollowOptions options();
}
