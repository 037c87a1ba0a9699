package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedNiFi.class)
class WarmUpIT {
    @Test
    void theEngineWarmsUpOnceAndLeavesNoThread(Group group, NiFiServer nifi) {
        group.processor("QueryIceberg", Map.of());
        Await.until("the warm-up", () -> nifi.log().contains("The SQL engine has warmed up"));

        group.processor("QueryIceberg", Map.of());

        Await.until(
                "its threads to end", () -> nifi.threadNames().stream().noneMatch(name -> name.startsWith("Iceberg")));
        assertThat(nifi.log()).containsOnlyOnce("The SQL engine has");
    }
}
