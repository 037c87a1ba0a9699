package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The properties rig.kills and rig.seed set how often NiFi is killed, and when. */
@ExtendWith(SharedNiFi.class)
class CrashIT {
    private static final int KILLS = Integer.getInteger("rig.kills", 3);
    private static final int LONGEST_LIFE_MILLISECONDS = 1000;

    @Test
    void losesNoRowWhenNiFiIsKilled(NiFiServer nifi, Group group, @TempDir Path folder) {
        long seed = Long.getLong("rig.seed", new Random().nextLong());
        System.out.println("rig.seed=" + seed);
        Random random = new Random(seed);
        try (BusyTable table = new BusyTable(folder);
                BusyTable second = new BusyTable(folder, "second");
                BusyTable third = new BusyTable(folder, "third")) {
            List<BusyTable> tables = List.of(table, second, third);
            Service catalog = Reading.hadoopCatalog(group, table.warehouse());
            List<Follower> followers = List.of(
                    new Follower(group, catalog, table, "new-rows"),
                    new Follower(group, catalog, table, "changes"),
                    Follower.ofAll(group, catalog, tables));
            // NiFi writes a changed flow to disk a moment later.
            Await.pause(Duration.ofSeconds(1));
            for (int kill = 1; kill <= KILLS; kill++) {
                // After a restart there is a backlog, so the kill mostly finds the followers at work.
                followers.get(random.nextInt(followers.size())).awaitMoreOutput();
                Await.pause(Duration.ofMillis(random.nextInt(LONGEST_LIFE_MILLISECONDS)));
                nifi.kill();
                System.out.println("Kill " + kill + ": rows behind "
                        + followers.stream().map(Follower::missing).toList());
                nifi.relaunch();
            }
            nifi.awaitReady();
            tables.forEach(BusyTable::stopWriting);

            for (Follower follower : followers) {
                assertThat(follower.requireEverything())
                        .as("duplicates: at most one FlowFile for each kill")
                        .isLessThanOrEqualTo((long) KILLS * Follower.ROWS_IN_A_FLOWFILE);
            }
        }
    }
}
