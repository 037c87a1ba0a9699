package org.apache.nifi.processors.iceberg.flow.table;

import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.flow.run.Gauges;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.plan.follow.Lag;
import org.apache.nifi.processors.iceberg.plan.follow.ReadMode;
import org.apache.nifi.processors.iceberg.plan.follow.ReadSettings;
import org.apache.nifi.processors.iceberg.plan.follow.Start;

/** All that the readers of one request share. */
record ReadJob(
        Run run,
        OpenCatalog catalog,
        ReadSettings settings,
        FollowOptions options,
        Delivery delivery,
        PollMemory memory) {
    ReadJob startingFrom(Start start) {
        return new ReadJob(run, catalog, settings.startingFrom(start), options, delivery, memory);
    }

    boolean follows() {
        return settings.mode() != ReadMode.SNAPSHOT;
    }

    void gauge(TableIdentifier table, Lag lag) {
        if (follows()) {
            Gauges.record(
                    run, Map.of("Commits behind: " + table, lag.commits(), "Seconds behind: " + table, lag.seconds()));
        }
    }
}
